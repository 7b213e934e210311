-- Lua reaches the world through `story`. It keeps nothing between calls: use `story.vars`.

function bribe(coins)
  local days = coins * 2
  story.vars.coins = 0
  story.say(("She bites the money. You have bought %d days."):format(days))
end
