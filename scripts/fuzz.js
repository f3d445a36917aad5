/**
 * `npm run fuzz [-- SECONDS [TARGET ...]]`: runs the targets of src/fuzz.rs from their seeds, five
 * minutes each by default.
 */
import { copyFileSync, existsSync, mkdirSync, readdirSync } from 'node:fs'
import { join } from 'node:path'
import { announce, cache, root, run, rustTarget } from './lib/run.js'

const [seconds = '300', ...asked] = process.argv.slice(2)
const folder = join(cache, 'fuzz')
const seeds = join(root, 'fuzz/seeds')
const cargoFuzz = join(folder, 'bin/cargo-fuzz')
if (!existsSync(cargoFuzz))
  run('cargo', ['install', '--locked', '--debug', '--root', folder, 'cargo-fuzz'])

// The same versions as the product. With no unsafe code to watch, no sanitizer is needed, and so no
// nightly Rust.
copyFileSync(join(root, 'Cargo.lock'), join(root, 'fuzz/Cargo.lock'))
run(cargoFuzz, [
  'fuzz',
  'build',
  '--sanitizer',
  'none',
  '--debug-assertions',
  '--codegen-units',
  '16',
  '--target',
  rustTarget(),
  '--target-dir',
  folder,
])

for (const target of asked.length > 0 ? asked : readdirSync(seeds)) {
  announce(`Fuzzing ${target}`)
  const corpus = join(folder, 'corpus', target)
  mkdirSync(corpus, { recursive: true })
  copyFileSync(join(seeds, target), join(corpus, 'seed'))
  const flags = [
    `-max_total_time=${seconds}`,
    '-timeout=5',
    '-rss_limit_mb=1024',
    '-max_len=8192',
    '-verbosity=0',
    '-print_final_stats=1',
    `-artifact_prefix=${join(folder, target)}-`,
  ]
  run(join(folder, rustTarget(), 'release/any'), [corpus, ...flags], {
    env: { ...process.env, TARGET: target },
  })
}
