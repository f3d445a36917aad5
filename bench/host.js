/** `npm run bench:host`: what the published packages cost DSH's Web UI, beside the same profile without them. Linux only. */
import { existsSync, readdirSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { packMain, packPlatform } from '../scripts/lib/packages.js'
import { root, run, rustTarget } from '../scripts/lib/run.js'
import { usageOf } from './lib/process.js'
import { loadSupport, median, scoped } from './lib/support.js'

const ROUNDS = 15
const IDLE_MS = 5000

const binaries = join(root, 'dist', rustTarget())
if (!existsSync(binaries)) run('npm', ['run', 'dist', '--', rustTarget()])
for (const folder of readdirSync(join(root, 'dist')).filter((name) => !name.endsWith('.tgz'))) {
  const sizes = readdirSync(join(root, 'dist', folder)).map((name) => `${name} ${(statSync(join(root, 'dist', folder, name)).size / 1e6).toFixed(1)} MB`)
  console.log(`${folder}: ${sizes.join(', ')}`)
}

const { installPlugin, startWeb, tempFolder, startRegistry, publish } = await loadSupport('dsh', 'index', 'registry')

/** @param {unknown} install */
const measure = (install) =>
  scoped(async (t) => {
    const started = performance.now()
    const web = await startWeb(t, install)
    await web.run(() => true)
    const startMs = performance.now() - started
    await sleep(IDLE_MS)
    return { startMs, idleMB: usageOf(web.pid).residentMB }
  })

const [ours, plain] = [await installPlugin('web', { plugin: [] }), await installPlugin('web', { plugin: [] })]
writeFileSync(join(plain.folder, 'cordis.patch.yml'), '[]')
await scoped(async (t) => {
  const env = { ...ours.env, ...(await startRegistry(t)) }
  await publish(env, [packPlatform(rustTarget(), binaries, tempFolder()), packMain(tempFolder())])
  run(ours.dsh, ['plugin', '--profile', 'web', 'add', 'dsh-uplink'], { env, cwd: ours.cwd })
})

/** @type {Record<string, number>[][]} */
const runs = [[], []]
// The first round warms up, and the order alternates.
for (let round = 0; round <= ROUNDS; round++) for (const side of round % 2 ? [0, 1] : [1, 0]) runs[side].push(await measure([ours, plain][side]))
const medians = (/** @type {string} */ figure) => runs.map((side) => median(side.slice(1).map((one) => one[figure])))
const [[ourStart, plainStart], [ourIdle, plainIdle]] = [medians('startMs'), medians('idleMB')]
console.log(`Start-up: ${Math.round(ourStart)} ms, without ${Math.round(plainStart)} ms, ratio ${(ourStart / plainStart).toFixed(3)}`)
console.log(`Idle memory: ${ourIdle.toFixed(1)} MB, without ${plainIdle.toFixed(1)} MB, added ${(ourIdle - plainIdle).toFixed(1)} MB`)
