// Makes the package of this machine's platform in node_modules, from the addon at the given path.
import { copyFileSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';

const { platform, arch } = process;
const libc = platform === 'linux' ? (process.report.getReport().header.glibcVersionRuntime ? 'glibc' : 'musl') : undefined;
const abi = { glibc: '-gnu', musl: '-musl', win32: '-msvc' }[libc ?? platform] ?? '';
const name = `fuelcell-${platform}-${arch}${abi}`;

const { version, license, engines } = JSON.parse(readFileSync('package.json', 'utf8'));
const description = `The addon of fuelcell for ${platform} on ${arch}`;
const manifest = { name, version, description, license, engines, main: 'fuelcell.node', os: [platform], cpu: [arch], libc: libc && [libc] };

const folder = `node_modules/${name}`;
rmSync(folder, { recursive: true, force: true });
mkdirSync(folder);
writeFileSync(`${folder}/package.json`, JSON.stringify(manifest, null, 2));
copyFileSync(process.argv[2], `${folder}/fuelcell.node`);
for (const file of ['LICENSE-MIT', 'LICENSE-APACHE']) copyFileSync(`../../${file}`, `${folder}/${file}`);
copyFileSync('../runtime/guest/NOTICES.txt', `${folder}/NOTICES-guest.txt`);
