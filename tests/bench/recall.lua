-- For wrk: posts the files that its arguments name, in turn, and prints one line of figures.
-- The first argument is the pause, in milliseconds, before each request.

local prepared = {}
local turn = 0

function init(arguments)
  local pause = tonumber(arguments[1])
  if pause > 0 then
    delay = function() return pause end
  end
  for i = 2, #arguments do
    local file = assert(io.open(arguments[i], "rb"))
    prepared[i - 1] = wrk.format("POST", nil, nil, file:read("*a"))
    file:close()
  end
end

function request()
  turn = turn % #prepared + 1
  return prepared[turn]
end

function done(summary, latency)
  local errors = summary.errors
  print(summary.requests, summary.duration / 1e6, latency:percentile(99) / 1e6,
        errors.connect + errors.read + errors.write + errors.status + errors.timeout)
end
