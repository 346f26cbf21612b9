const users = await callTool('users:list');
const activeUsers = users.filter(u => u.active);
const sum = await callTool('math:add', 10, 20);
return { activeCount: activeUsers.length, sum, names: activeUsers.map(u => u.name) };
