const { messages } = await callTool('chat:history', { channel: 'launch', limit: 1000 });
const clean = text => text.replace(/```[\s\S]*?```/g, '[code]').replace(/<@(\w+)>/g, '@$1')
  .replace(/&gt;/g, '>').replace(/&lt;/g, '<').replace(/&amp;/g, '&');
const actions = [];
const questions = [];
const emoji = {};
for (const message of messages) {
  const text = clean(message.text);
  for (const e of text.match(/\p{Extended_Pictographic}/gu) ?? []) emoji[e] = (emoji[e] || 0) + 1;
  for (const line of text.split('\n')) {
    const action = line.match(/\b(?:todo|action):\s*(.+)/i);
    if (action) actions.push({ owner: line.match(/@(\w+)/)?.[1] ?? message.user, task: action[1].trim() });
    else if (/[?？]$/.test(line.trim())) questions.push(`${message.user}: "${line.trim()}"`);
  }
}
return { actionCount: actions.length, latestActions: actions.slice(-15), questions: questions.slice(-10), emoji };
