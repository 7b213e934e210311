-- Each flash of lightning shows the player the next thing to do.

local function next_step()
  local items, npcs = story.items, story.npcs
  if items.herring.hidden then
    return "something silver inside the creel on the jetty"
  elseif not npcs.gannet.fed then
    return "a hungry gannet on the ledge, standing on a key"
  elseif not items.door.open then
    return "the keyhole of the tower door"
  elseif npcs.wraith.frost > 0 then
    return "frost creeping up from the store, where someone needs kindling"
  elseif not items.lamp.filled then
    return "the lamp's dry wicks, waiting for oil"
  elseif not items.lamp.lit then
    return "the full lamp, one spark short"
  end
  return "the packet, close now. Aim the outer ring out to sea, then the middle, then the inner"
end

function lightning()
  local sight = next_step()
  story.say("Lightning! For an instant you see " .. sight .. ".")
end
