// world.json binds these two: one to Lua, and one to an action.
EXTERNAL fare(has_trunk, favours)
EXTERNAL hand_over_ticket()

// The State pane shows which of these are on.
LIST favours = listened, fed

=== pilot ===
{paid: "Get aboard, then." -> DONE}
{"Crossing?" says the pilot.|The pilot raises an eyebrow.}
- (terms)
"{fare(has_trunk, favours)} coins{has_trunk:, with that trunk}." # speaker: pilot
* [Ask about the river]
    She tells you about every sandbank, by name. You nod at each.
    ~ favours += listened
    -> terms
* {has_eel} [Offer her the eel]
    It goes in three bites.
    ~ favours += fed
    -> terms
* (paid) {coins >= fare(has_trunk, favours)} [Pay]
    ~ coins -= fare(has_trunk, favours)
    ~ hand_over_ticket()
    She tears you a ticket.
+ [Step away]
// `DONE` goes back to the world, and `END` would end the story.
- -> DONE

=== dealer ===
"Buying or selling?" # speaker: dealer
* {has_trunk} [Sell your trunk]
    ~ has_trunk = false
    ~ coins += 2
    He gives you two coins for all that you own.
+ {not has_eel} [Ask for the eel] -> eel
+ [Neither]
- -> DONE

= eel
{coins == 0: "No coin, no eel." -> DONE}
~ coins--
~ has_eel = true
You pay a coin, and he wraps a piece of the eel in a timetable.
-> DONE

=== horn ===
The ferry's horn sounds{| again| yet again}.
-> DONE

=== crossing ===
The ropes come in, and the town slides away.
{has_trunk: You sit on your trunk|You stand, with nothing to sit on}<>
{favours ? fed:, and the pilot lets you steer}.
-> DONE
