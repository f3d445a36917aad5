/**
 * `npm run bench:host`: what the published packages cost DSH's Web UI, beside the same profile
 * without them. Linux only.
 */
import assert from 'node:assert/strict'
import { readdirSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { buildRelease } from '../scripts/lib/release-build.js'
import { run, rustTarget } from '../scripts/lib/run.js'
import { usageOf } from './lib/process.js'
import { loadSupport, median, scoped } from './lib/support.js'

/** One start differs from the next by far more than the plugin costs. */
const STARTS = 60
const RESTS = 6
const IDLE_MS = 5000

const binaries = buildRelease(rustTarget())
for (const name of readdirSync(binaries))
  console.log(`${name}: ${(statSync(join(binaries, name)).size / 1e6).toFixed(1)} MB`)

const { installPlugin, startWeb, startRegistry, packRelease, publish } = await loadSupport(
  'dsh',
  'registry',
)

/**
 * @param {unknown} install
 * @param {number} restMs
 */
const measure = (install, restMs) =>
  scoped(async (t) => {
    const started = performance.now()
    const web = await startWeb(t, install)
    await web.run(() => true)
    const startMs = performance.now() - started
    await sleep(restMs)
    return { startMs, idleMB: usageOf(web.pid).residentMB }
  })

const ours = await installPlugin('web', { plugin: [] })
const plain = await installPlugin('web', { plugin: [] })
writeFileSync(join(plain.folder, 'cordis.patch.yml'), '[]')
await scoped(async (t) => {
  const env = { ...ours.env, ...(await startRegistry(t)) }
  const { code, stderr } = await publish(env, packRelease(binaries))
  assert.equal(code, 0, stderr)
  run(ours.dsh, ['plugin', '--profile', 'web', 'add', 'dsh-uplink'], { env, cwd: ours.cwd })
})

/**
 * Pairs of runs, with the plugin and without, in alternating order.
 * @param {number} count
 * @param {number} restMs
 */
async function pairs(count, restMs) {
  /** @type {Record<string, number>[][]} */
  const all = Array.from({ length: count }, () => [])
  for (const [round, pair] of all.entries())
    for (const side of round % 2 ? [0, 1] : [1, 0])
      pair[side] = await measure([ours, plain][side], restMs)
  return all
}

// These warm up for the starts, too.
const rests = await pairs(RESTS, IDLE_MS)
const [ourIdle, plainIdle] = [0, 1].map((side) => median(rests.map((pair) => pair[side].idleMB)))
console.log(
  `Idle memory: ${ourIdle.toFixed(1)} MB, without ${plainIdle.toFixed(1)} MB, added ${(ourIdle - plainIdle).toFixed(1)} MB`,
)
const ratios = (await pairs(STARTS, 0))
  .map(([ourRun, plainRun]) => ourRun.startMs / plainRun.startMs)
  .toSorted((a, b) => a - b)
// By the sign test, the true median lies between these ranks 95 times in 100.
const low = Math.floor((STARTS - 1.96 * Math.sqrt(STARTS)) / 2) - 1
console.log(
  `Start-up ratio: ${median(ratios).toFixed(3)}, 95% interval ${ratios[low].toFixed(3)} to ${ratios[STARTS - 1 - low].toFixed(3)}`,
)
