-- Albert's side of a conversation. `story.choose` waits for the player, and the script goes on
-- from there with its locals as they were. What must outlast the talk is kept on Albert.

local function says(line)
  story.say('"' .. line .. '"')
end

local TOPICS = {
  {
    label = "Offer him the bun.",
    applies = function() return story.has("bun") end,
    reply = function() story.call("feed_porter") end,
  },
  {
    label = "Offer him the liquorice.",
    applies = function(albert) return story.has("liquorice") and not albert.fed end,
    reply = function() says("Not with my teeth. It's buns I think about.") end,
  },
  {
    label = "Ask what the luggage weighs.",
    applies = function(albert) return albert.fed and not story.has("docket") end,
    reply = function()
      story.give("docket")
      says("Contents only: golf bag fourteen pounds, pram seventeen, cello thirty-one.")
      says("Heavy music, I said. He didn't laugh. Here, keep the docket.")
    end,
  },
  {
    label = "Demand his help, in the King's name.",
    applies = function(albert) return not albert.fed end,
    reply = function() says("Weights is confidential. And the King's had his breakfast.") end,
  },
}

-- The topics that apply now, and have not come up in this talk.
local function open_topics(albert, raised)
  local topics, labels = {}, {}
  for _, topic in ipairs(TOPICS) do
    if topic.applies(albert) and not raised[topic.label] then
      table.insert(topics, topic)
      table.insert(labels, topic.label)
    end
  end
  return topics, labels
end

function talk(albert)
  says(albert.fed and "Morning again, constable." or "Can't stop. Faint with hunger.")
  local raised = {}
  while true do
    local topics, labels = open_topics(albert, raised)
    if #topics == 0 then
      break
    end
    table.insert(labels, "Leave him to it.")
    local topic = topics[story.choose(labels)]
    if not topic then
      break
    end
    raised[topic.label] = true
    topic.reply()
  end
  return "Albert goes back to holding up the scales."
end
