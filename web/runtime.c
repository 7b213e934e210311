/* How a Lua call is left in WebAssembly, which cannot switch stacks. See src/script/raw/fiber/jump.rs. */

#include <setjmp.h>
#include <stddef.h>

/* The exception that carries every `longjmp`. */
__asm__(".globl __c_longjmp\n.tagtype __c_longjmp i32\n__c_longjmp:\n");

static jmp_buf *innermost;

int clew_enter(int (*body)(void *), void *thread) {
    jmp_buf here;
    jmp_buf *volatile outer = innermost;
    volatile int result = 0;
    innermost = &here;
    if (setjmp(here) == 0) {
        result = body(thread);
    }
    innermost = outer;
    return result;
}

_Noreturn void clew_leave(void) {
    longjmp(*innermost, 1);
}
