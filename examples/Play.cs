// Opens a story with the C# wrapper, sends it each argument as a request, and prints the replies.
//
//     mcs examples/Play.cs src/ffi/Clew.cs -out:play.exe
//     LD_LIBRARY_PATH=target/release mono play.exe '{"path": "sample_worlds/cellar"}' '{"text": "look"}'

using System;
using System.Linq;
using System.Text;
using System.Threading.Tasks;

static class Play
{
    static int Main(string[] args)
    {
        Console.OutputEncoding = new UTF8Encoding(false);
        try
        {
            using (var story = new Clew.Story(args.FirstOrDefault() ?? "{}"))
            {
                Console.WriteLine(story.FirstReply);
                foreach (string request in args.Skip(1))
                {
                    // A game can keep long requests off the thread that draws.
                    Console.WriteLine(Task.Run(() => story.Request(request)).Result);
                }
            }
            return 0;
        }
        catch (Clew.OpenException error)
        {
            Console.WriteLine(error.Message);
            return 1;
        }
    }
}
