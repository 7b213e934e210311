--- What the pilot asks. Lua sees an ink list as the names of its items.
---@param has_trunk boolean
---@param favours string[]
---@return integer
function fare(has_trunk, favours)
  local price = has_trunk and 7 or 5
  for _, favour in ipairs(favours) do
    price = price - (favour == "fed" and 3 or 1)
  end
  return price
end
