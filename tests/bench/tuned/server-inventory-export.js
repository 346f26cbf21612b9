const { instances } = await callTool('cloud:listInstances', { project: 'storefront' });
const rows = instances.map(vm => ({
  id: vm.id,
  site: vm.site,
  state: vm.state,
  ...vm.tags,
  cpus: vm.spec.cpus,
  ramGb: vm.spec.ramGb,
  storageGb: vm.disks.reduce((total, disk) => total + disk.sizeGb, 0),
  fullyEncrypted: vm.disks.every(disk => disk.encrypted),
  launched: vm.launchedAt.slice(0, 10),
}));
return { count: rows.length, rows };
