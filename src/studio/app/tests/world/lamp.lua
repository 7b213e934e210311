local LIMIT = 10

function flare(force, lamp)
  local beam = {reach = 12 // force, colour = "white"}
  local glow = math.min(beam.reach + lamp.oil, LIMIT)
  return glow
end
