-- For wrk. Its arguments are a token, a body, and the status that each run must get.
local threads = {}

function setup(thread)
  table.insert(threads, thread)
end

function init(arguments)
  wrk.method, wrk.body = "POST", arguments[2]
  wrk.headers["Authorization"] = "Bearer " .. arguments[1]
  expected, wrong = '{"status":"' .. arguments[3], 0
end

function response(_, _, body)
  if body:sub(1, #expected) ~= expected then wrong = wrong + 1 end
end

function done(summary, latency)
  local errors = summary.errors
  local wrong = threads[1]:get("wrong") + errors.connect + errors.read + errors.write + errors.timeout
  print(string.format('{"runs":%d,"wrong":%d,"seconds":%f,"p99":%d}', summary.requests, wrong, summary.duration / 1e6, latency:percentile(99)))
end
