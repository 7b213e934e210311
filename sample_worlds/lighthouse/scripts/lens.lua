-- The lens puzzle. Lua keeps nothing between calls, so the rings live in `story.vars`.

local RINGS = { "outer", "middle", "inner" }
local NOTCHES = 3
local AIMS = { [0] = "out to sea", "at the clouds", "at the rocks" }

local lens = {}

-- A string that is returned to a `lua` block is said.
function lens.describe()
  local rings, parts = story.vars.rings, {}
  for index, name in ipairs(RINGS) do
    parts[index] = ("the %s %s"):format(name, AIMS[rings[name]])
  end
  return "The rings throw their light: " .. table.concat(parts, ", ") .. "."
end

local function is_aligned(rings)
  for _, name in ipairs(RINGS) do
    if rings[name] ~= 0 then
      return false
    end
  end
  return true
end

-- Moves a ring by one notch, and the next ring in with it.
function lens.turn(turned)
  local rings = story.vars.rings
  for index, name in ipairs(RINGS) do
    if name == turned or RINGS[index - 1] == turned then
      rings[name] = (rings[name] + 1) % NOTCHES
    end
  end
  -- Tables are copied out of the story, so this one has to be put back.
  story.vars.rings = rings
  story.items.lens.aligned = is_aligned(rings)
  return "Brass grinds on brass. " .. lens.describe()
end

return lens
