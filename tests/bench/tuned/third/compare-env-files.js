function parseEnv(text) {
  const vars = {};
  for (const raw of text.split('\n')) {
    const line = raw.trim().replace(/^export\s+/, '');
    if (!line || line.startsWith('#')) continue;
    const eq = line.indexOf('=');
    vars[line.slice(0, eq)] = line.slice(eq + 1).replace(/\s+#.*$/, '').replace(/^"(.*)"$/, '$1');
  }
  return vars;
}
const staging = parseEnv((await callTool('config:getStagingFile', { service: 'api' })).content);
const prod = parseEnv((await callTool('config:getProductionFile', { service: 'api' })).content);
return {
  missingInProd: Object.keys(staging).filter((k) => !(k in prod)),
  onlyInProd: Object.keys(prod).filter((k) => !(k in staging)),
  different: Object.keys(prod)
    .filter((k) => k in staging && staging[k] !== prod[k] && !k.endsWith('_HOST'))
    .map((k) => `${k}: ${staging[k]} -> ${prod[k]}`),
  suspicious: Object.entries(prod)
    .filter(([k, v]) => v.includes('staging') || (k.endsWith('_DEBUG') && v === 'true'))
    .map(([k, v]) => `${k}=${v}`),
};
