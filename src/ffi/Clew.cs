// Clew's C library for Unity, Godot and any other .NET program. See docs/engines.md.

using System;
using System.Runtime.InteropServices;
using System.Text;

namespace Clew
{
    /// <summary>One playing of a world. Requests and replies are JSON text.</summary>
    public sealed class Story : IDisposable
    {
#if UNITY_IOS && !UNITY_EDITOR
        const string Library = "__Internal";
#else
        const string Library = "clew";
#endif

        readonly Handle handle;

        /// <summary>The reply that holds the story's opening.</summary>
        public string FirstReply { get; private set; }

        /// <summary>Starts a story, with options such as <c>{"path": "story.wdz"}</c>.</summary>
        /// <exception cref="OpenException">The options or the world have errors.</exception>
        public Story(string options)
        {
            IntPtr reply;
            handle = clew_open(ToUtf8(options), out reply);
            FirstReply = Take(reply);
            if (handle.IsInvalid) throw new OpenException(FirstReply);
        }

        /// <summary>Carries out a request, such as <c>{"choose": 0}</c>, from any thread.</summary>
        public string Request(string request)
        {
            lock (handle) return Take(clew_request(handle, ToUtf8(request)));
        }

        public void Dispose()
        {
            handle.Dispose();
        }

        // Older runtimes cannot marshal strings as UTF-8, so it is done here.
        static byte[] ToUtf8(string text)
        {
            return Encoding.UTF8.GetBytes(text + "\0");
        }

        static string Take(IntPtr reply)
        {
            int length = 0;
            while (Marshal.ReadByte(reply, length) != 0) length++;
            byte[] bytes = new byte[length];
            Marshal.Copy(reply, bytes, 0, length);
            clew_free(reply);
            return Encoding.UTF8.GetString(bytes);
        }

        sealed class Handle : SafeHandle
        {
            public Handle() : base(IntPtr.Zero, true) { }

            public override bool IsInvalid
            {
                get { return handle == IntPtr.Zero; }
            }

            protected override bool ReleaseHandle()
            {
                clew_close(handle);
                return true;
            }
        }

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        static extern Handle clew_open(byte[] options, out IntPtr reply);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        static extern IntPtr clew_request(Handle story, byte[] request);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        static extern void clew_free(IntPtr reply);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        static extern void clew_close(IntPtr story);
    }

    /// <summary>Its message is the reply that says why the story did not open.</summary>
    public sealed class OpenException : Exception
    {
        public OpenException(string reply) : base(reply) { }
    }
}
