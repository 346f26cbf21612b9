-- Each request is one run with one query. A failed run is also a 200, so the bodies are checked.
wrk.method = "POST"
wrk.headers["Authorization"] = "Bearer " .. os.getenv("ACME")
wrk.body = [[
const orders = await callTool('orders:list');
return orders.filter(order => !order.refunded).reduce((sum, order) => sum + order.cents, 0);
]]

local threads = {}
wrong = 0

function setup(thread)
  table.insert(threads, thread)
end

function response(_, _, body)
  if not body:find('"value":17400', 1, true) then wrong = wrong + 1 end
end

function done()
  for _, thread in ipairs(threads) do print("Wrong answers: " .. thread:get("wrong")) end
end
