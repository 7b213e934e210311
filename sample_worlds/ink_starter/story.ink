// Your story. Change anything and save: Clew replays what you played, on the new text.
// `INCLUDE other.ink` brings in another file when this one grows.

// Text fills in what is in braces, so {coins} shows this number.
VAR coins = 0

You were told to be home by dark. It is dark.
-> garden

// A knot is a place that the story can go to, with an arrow.
=== garden ===
{The garden, and a flowerpot.|The garden again.}
// A `*` choice can be taken once, and a `+` choice stays. What is in brackets is not said again.
* (pot) [Lift the flowerpot]
    ~ coins = RANDOM(1, 3)
    You pocket the spare key, and {coins == 1:a coin|some coins}.
    -> garden
// While this is hidden, `:why Unlock the door` says what is missing.
+ {pot} [Unlock the door] -> hall
* [Knock]
    Nobody comes. A curtain twitches.
    -> garden

=== hall ===
Your sister is sitting on the stairs. "Silence," she says, "is expensive."
* "Here[."]," you say.
    // `:break story.ink:28` stops before the next line.
    ~ coins--
    She bites the money, and goes up to bed.
* "You wouldn't dare."
    She would.
+ [Back out quietly] -> garden
// A dash gathers the choices above it, so the story goes on from here.
- The house is {coins > 0:quiet, and you are still in profit|not as asleep as you hoped}.
-> END
