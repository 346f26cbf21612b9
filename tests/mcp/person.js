// Plays the person at the terminal. No browser opens: the address is fetched here.
import { spawn } from 'node:child_process';
import { once } from 'node:events';

/** Runs fuelcell without blocking, so that a server in this process can answer it. */
export function start(args, options) {
  const child = spawn(process.env.FUELCELL, args, options);
  const output = { stdout: '', stderr: '' };
  for (const stream in output) child[stream].on('data', text => (output[stream] += text));
  return { child, output, ended: once(child, 'close').then(([status]) => ({ status, ...output })) };
}

/** Runs `fuelcell login …`, and has `visit` open the address that it prints. */
export async function login(args, options, visit = fetch) {
  const { child, output, ended } = start([...args, '--no-browser'], options);
  const address = new Promise(resolve => {
    child.stderr.on('data', () => /open \S+\n/.test(output.stderr) && resolve(output.stderr.match(/open (\S+)/)[1]));
  });
  const url = await Promise.race([address, ended.then(() => undefined)]);
  if (url) await visit(url).catch(error => (child.kill(), Promise.reject(error)));
  return ended;
}

/** The arguments of the command that a message names, if it does. */
export function advised(message) {
  const words = message.match(/run `fuelcell (login [^`]*)`/)?.[1].match(/(?:[^ ']|'[^']*')+/g);
  return words?.map(word => word.replaceAll("'", ''));
}
