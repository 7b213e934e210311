// Mrs. Pell's scenes. The world reads `trusted` too.
VAR trusted = false
VAR confessed = false

== pell_talks ==
{trusted: "Well, dear?" says Mrs. Pell.|"If you are from the auctioneer, the spoons are counted," says Mrs. Pell.}
- (topics)
* {not trusted} ["I am from the solicitors."]
  "So you say. The last one said he was from the Royal Society, and he measured the curtains."
  "I have a letter."
  "And I had a pair of spectacles, until I did the ferns. Find me those and I will read it."
* ["Did Miss Vane leave a will?"]
  "She did. She said it would come out when the heavens were in order, and that Master Gerald would never find it, because he never in his life put anything back."
* ["What becomes of you tomorrow?"]
  She wraps a cup, and then unwraps it, and looks inside.
  "There is a train at ten past eleven," she says.
* {not confessed} ["Her nephew has offered me fifty pounds to fail."]
  ~ confessed = true
  "Fifty! He offered the curate eighty." But she looks at you for longer than before.
+ {trusted} ["Where should I look?"]
  "Her diary is by her bed. I have not read it, and it is no use to anybody who can't do riddles."
+ ["I must get on."]
  "Wipe your feet," says Mrs. Pell.
  -> DONE
- -> topics

== pell_reads ==
~ trusted = true
"In with the ferns! Well." She hooks them over her ears, and has you recite your business while she looks you up and down.
{confessed: "And you told me about the fifty pounds, which you need not have."|"It is a more honest face than I had supposed."}
She takes an iron key from her apron and puts it in your hand. "The library. Nobody has been in since."
-> DONE

== pell_inherits ==
Mrs. Pell reads it standing up, and then reads it again sitting down.
"The house," she says. "And the cat. And the telescope to the village school, and to Gerald her second-best pencil."
* ["Shall I cancel the train?"]
  "You may."
* [Say nothing.]
  For a while there is only the sound of the range.
- She reaches into the tea chest, and unwraps two cups.
{confessed: "Fifty pounds," she says, pouring. "I shall be wanting a man of business. We will see if we can't do better than that."}
-> DONE
