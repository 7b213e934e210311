/* Clew's C library: plays a story inside a game's own process. See docs/engines.md.
 *
 * All text is UTF-8 JSON that ends with a zero byte. The library keeps no pointer that you pass.
 * Stories are independent. Each may be used from any thread, but from one at a time.
 */
#ifndef CLEW_H
#define CLEW_H

#ifdef __cplusplus
extern "C" {
#endif

typedef struct ClewStory ClewStory;

/* Loads a world and runs its story until it first waits.
 *
 * `options` is {"path": "story.wdz"} or {"files": {"story.ink": "Hello."}}, with any settings.
 * On failure it returns NULL. Unless `reply` is NULL, `*reply` gets the story's first reply, or
 * {"ok": false, "code": ..., "error": ...}. Free it with clew_free. */
ClewStory *clew_open(const char *options, char **reply);

/* Carries out one request, such as {"choose": 0}, and returns its reply, which is never NULL.
 * Free it with clew_free. */
char *clew_request(ClewStory *story, const char *request);

/* Frees a reply, which must not have been changed. NULL is allowed. */
void clew_free(char *reply);

/* Frees a story. Its replies stay valid until they are freed. NULL is allowed. */
void clew_close(ClewStory *story);

#ifdef __cplusplus
}
#endif

#endif
