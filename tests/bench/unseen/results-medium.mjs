import { DAY, MINUTE, NOW, day, iso, seeded, times } from './seeded.mjs';

/** @returns {Record<string, unknown>} */
export function mediumResults() {
  const { int, chance, pick, hex, words, sentence, prose, ago, user } = seeded(202);
  const headings = ['Overview', 'Getting started', 'Limits & quotas', 'Roles (beta)', 'Next steps', 'Troubleshooting'];
  const anchors = ['overview', 'getting-started', 'limits--quotas', 'roles-beta', 'next-steps', 'troubleshooting'];
  /** @param {number} n */
  const docPath = (n) => `${['guides', 'reference', 'admin'][n % 3]}/topic-${n}.md`;
  const link = () => `[${words(2)}](${pick([
    `../${docPath(int(0, 46))}`, `../${docPath(int(0, 44))}#${pick(anchors)}`, `#${pick(anchors)}`,
    `https://www.example.org/${hex(6)}`,
  ])})`;
  /** @param {string} heading */
  const section = (heading) => `## ${heading}\n\n${prose(4)} See ${link()}.\n\n- ${sentence()}\n- ${link()}\n\n${
    chance(0.3) ? `\`\`\`sh\n# ${words(3)}\nctl sync --id "${hex(8)}"\n\`\`\`\n\n` : ''}${prose(2)}\n`;
  /** @param {number} ms */
  const stamp = (ms) => new Date(ms).toISOString().slice(11, 23);
  let clock = 0;
  let speaker = 1;
  return {
    'jira:searchIssues': {
      startAt: 0, maxResults: 200, total: 140,
      issues: times(140, (i) => {
        const [name, key] = pick([['To Do', 'new'], ['In Review', 'indeterminate'], ['Done', 'done']]);
        return {
          id: String(10_000 + i), key: `OPS-${i + 1}`, self: `https://jira.example.com/rest/api/2/issue/${10_000 + i}`,
          fields: {
            summary: words(7), description: chance(0.85) ? prose(int(3, 9)) : null,
            status: { name, statusCategory: { key } }, issuetype: { name: pick(['Bug', 'Story']), subtask: false },
            priority: { name: pick(['High', 'Medium', 'Low']) }, assignee: chance(0.9) ? user(int(1, 9)) : null,
            reporter: user(), created: iso(ago(40)), updated: iso(ago(10)), labels: chance(0.3) ? ['backend'] : [],
            customfield_10016: pick([1, 2, 3, 5, 8, null]),
            issuelinks: times(int(0, 2), () => ({
              id: hex(6), type: { name: pick(['Blocks', 'Relates', 'Relates']) },
              [pick(['inwardIssue', 'outwardIssue'])]: { key: `OPS-${int(1, 140)}` },
            })),
          },
        };
      }),
    },
    'billing:listInvoices': {
      object: 'list', has_more: false,
      data: times(175, (i) => {
        const customer = int(1, 35);
        const created = ago(160) / 1000;
        const lines = times(int(1, 4), () => ({
          id: `il_${hex(14)}`, description: words(6), amount: int(2000, 250_000), quantity: 1, proration: false,
        }));
        const total = lines.reduce((sum, line) => sum + line.amount, 0);
        const status = pick(['open', 'open', 'open', 'paid', 'void']);
        return {
          id: `in_${hex(20)}`, object: 'invoice', number: `INV-${4000 + i}`, status, created, total,
          due_date: chance(0.95) ? created + 30 * 86_400 : null, currency: customer % 4 ? 'usd' : 'eur',
          amount_paid: status === 'paid' ? total : pick([0, 0, 0, 1500]), discount: null, footer: sentence(),
          customer: { id: `cus_${customer}`, name: `Company ${customer}`, email: `ap${customer}@example.org` },
          hosted_invoice_url: `https://pay.example.com/i/${hex(32)}`, lines: { object: 'list', data: lines },
        };
      }),
    },
    'slack:conversationsHistory': {
      ok: true, has_more: false,
      messages: times(270, (i) => {
        const text = `${chance(0.25) ? `<@U${int(101, 130)}> ` : ''}${prose(int(1, 3))}${
          chance(0.3) ? ` Does anyone know why <https://wiki.example.com/${hex(6)}|this> ${words(4)}?` : ''}`;
        return {
          type: 'message', user: `U${int(101, 130)}`, client_msg_id: hex(32), team: 'T01', text,
          ts: `${(NOW - (i * 45 + int(1, 40)) * MINUTE) / 1000}.${int(100_000, 999_999)}`,
          blocks: [{ type: 'section', block_id: hex(5), text: { type: 'mrkdwn', text } }],
          ...(chance(0.08) && { subtype: 'bot_message', bot_id: 'B07' }),
          ...(chance(0.5) && { reply_count: int(1, 6), reply_users: times(int(1, 2), () => `U${int(101, 130)}`) }),
          ...(chance(0.3) && { reactions: [{ name: pick(['eyes', 'white_check_mark', '+1']), count: int(1, 4) }] }),
        };
      }),
    },
    'slack:usersList': {
      ok: true,
      members: times(30, (i) => ({
        id: `U${101 + i}`, name: `user${i + 1}`, deleted: false, is_bot: false,
        profile: { title: words(2), status_text: '', image_72: `https://img.example.com/${hex(16)}.png` },
      })),
    },
    'crm:listContacts': {
      paging: null,
      results: times(300, (i) => {
        const n = int(1, 800);
        const email = `${pick(['user', 'user', 'User'])}${n}${chance(0.1) ? '+news' : ''}@example.org`;
        const phone = `${pick(['+1 ', ''])}(${200 + (n % 700)}) 555-01${String(n % 100).padStart(2, '0')}`;
        return {
          id: String(70_000 + i), createdAt: iso(ago(900)), updatedAt: iso(ago(60)), archived: false, owner: user(),
          properties: {
            email: chance(0.92) ? email : null, phone: chance(0.7) ? phone : null,
            company: chance(0.8) ? `Company ${n % 90}` : '', jobtitle: pick(['Buyer', 'CTO', 'Ingénieur', null]),
            city: pick(['Montréal', 'Denver', 'Austin', null]), lifecyclestage: pick(['lead', 'customer']),
            notes: chance(0.7) ? prose(3) : null, source: pick(['ORGANIC_SEARCH', 'IMPORT', 'EVENT']),
          },
        };
      }),
    },
    'docs:readFiles': {
      ref: 'main',
      files: times(45, (i) => ({
        path: docPath(i), sha: hex(40), updated_at: iso(ago(400)),
        content: `---\nowner: ${user().login}\n---\n# ${words(4)}\n\n${
          headings.filter(() => chance(0.93)).map(section).join('\n')}`,
      })),
    },
    'meetings:getTranscript': {
      id: hex(16), topic: 'Quarterly planning — workshop', format: 'vtt', started_at: iso(NOW - DAY), host: user(),
      content: `WEBVTT\n\n${times(1250, (i) => {
        const start = clock + int(50, 900);
        clock = start + int(2000, 8000);
        if (chance(0.4)) speaker = pick([1, 1, 1, 2, 2, 3, 4, 5, 6, 7]);
        const said = chance(0.02)
          ? `${pick(["I'll", 'I will', 'Let me'])} ${pick(['send', 'draft', 'check'])} the ${words(4)}${
            pick([' by Friday', ' by tomorrow', ''])}.`
          : `${chance(0.15) ? 'Um, ' : ''}${sentence()}${chance(0.1) ? ` Is ${words(4)}?` : ''}`;
        return `${i + 1}\n${stamp(start)} --> ${stamp(clock)}\n<v user${speaker}>${said}</v>`;
      }).join('\n\n')}\n`,
    },
    'lms:listAssignments': times(10, (i) => ({
      id: 600 + i, name: `Unit ${i + 1}`, description: `<p>${prose(3)}</p>`, points_possible: pick([20, 50, 100]),
      group: i % 5 === 4 ? 'exams' : 'homework', due_at: iso(NOW - (80 - i * 7) * DAY), published: true,
    })),
    'lms:listSubmissions': times(380, (i) => {
      const student = Math.floor(i / 10) + 1;
      const missing = chance(0.06);
      return {
        id: 90_000 + i, assignment_id: 600 + (i % 10), user: user(student), attempt: missing ? null : int(1, 2),
        grade: missing ? null : `${int(50 + (student % 7) * 6, 100)}%`, missing, excused: chance(0.02),
        seconds_late: chance(0.15) ? int(60, 300_000) : 0, posted_on: day(ago(10)), submission_type: 'online_upload',
        preview_url: `https://lms.example.com/submissions/${hex(16)}`,
        submission_comments: times(int(0, 1), () => ({ id: int(1, 9999), author: 'user90', comment: prose(2) })),
      };
    }),
  };
}
