/* Opens a story with the C library, sends it each argument as a request, and prints the replies.
 *
 *     cc examples/play.c -I src/ffi -L target/release -lclew -o play
 *     LD_LIBRARY_PATH=target/release ./play '{"path": "sample_worlds/cellar"}' '{"text": "look"}'
 */
#include <stdio.h>

#include "clew.h"

/* A game would parse the reply here, show its `output` and offer its `options`. */
static void show(char *reply) {
    puts(reply);
    clew_free(reply);
}

int main(int argc, char **argv) {
    if (argc < 2) {
        fputs("usage: play OPTIONS [REQUEST...]\n", stderr);
        return 2;
    }
    char *first;
    ClewStory *story = clew_open(argv[1], &first);
    show(first);
    if (story == NULL) {
        return 1;
    }
    for (int i = 2; i < argc; i++) {
        show(clew_request(story, argv[i]));
    }
    clew_close(story);
    return 0;
}
