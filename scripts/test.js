/**
 * `npm test [-- step ...]`: every check, with its own set-up. Steps: lint, platforms, rust, addon,
 * browser, e2e, install.
 */
import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { lintOtherPlatforms } from './lib/platforms.js'
import { announce, cache, root, run, rustTarget } from './lib/run.js'
import {
  buildAddon,
  installBrowser,
  installCargoDeny,
  installDisplay,
  installDsh,
  installGateway,
  installSearx,
} from './lib/setup.js'

const GENERATED = [
  'lib/native/binding.d.ts',
  'lib/native/settings.json',
  'lib/native/settings.d.ts',
  'docs/settings.md',
  'docs/commands.md',
]
const readGenerated = () => GENERATED.map((path) => readFileSync(join(root, path), 'utf8'))
const shown = /** @type {const} */ ({ stdio: 'inherit' })

/**
 * The release profile reuses the dependencies that the addon's build compiled. Our own crates get a
 * debug build's checks.
 */
const cargoFlags = (target = rustTarget()) => [
  '--locked',
  '--release',
  `--target=${target}`,
  ...['dsh-uplink', 'dsh-uplink-pdf'].flatMap((crate) =>
    ['opt-level=0', 'debug-assertions=true', 'overflow-checks=true'].map(
      (option) => `--config=profile.release.package.${crate}.${option}`,
    ),
  ),
]

/**
 * @param {string} folder
 * @param {number} [filesAtOnce]
 */
function nodeTests(folder, filesAtOnce = 1) {
  const files = readdirSync(join(root, folder)).filter((name) => name.endsWith('.test.js'))
  run(
    process.execPath,
    [
      '--test',
      `--test-concurrency=${filesAtOnce}`,
      '--test-reporter=spec',
      ...files.map((name) => join(folder, name)),
    ],
    shown,
  )
}

/** @type {Record<string, () => void>} */
const STEPS = {
  lint() {
    run(process.execPath, ['scripts/generate.js'])
    const stale = readGenerated().flatMap((text, index) =>
      text === committed[index] ? [] : [GENERATED[index]],
    )
    if (stale.length > 0)
      throw new Error(`These were stale and have been rewritten; commit them: ${stale.join(', ')}`)
    run('cargo', ['fmt', '--check'])
    run('cargo', ['clippy', ...cargoFlags(), '--all-targets', '--', '-D', 'warnings'])
    run(installCargoDeny(), ['--locked', 'check', 'licenses', 'bans', 'sources'])
    run('npm', ['run', '--silent', 'format:check'])
    run('npm', ['exec', '--', 'oxlint', '--deny-warnings'])
    run('npm', ['exec', '--', 'tsc'])
  },
  platforms: () => lintOtherPlatforms(cargoFlags),
  rust: () => run('cargo', ['test', ...cargoFlags(), '--lib', '--bins'], shown),
  addon: () => nodeTests('__test__'),
  browser() {
    installBrowser()
    nodeTests('__test__/browser')
  },
  e2e() {
    installBrowser()
    installDsh(cache)
    installGateway()
    installDisplay()
    installSearx()
    // They spend most of their time waiting for DSH and the gateway.
    nodeTests('__test__/e2e', 2)
  },
  install() {
    installBrowser()
    nodeTests('__test__/install')
  },
}

const asked = process.argv.slice(2)
if (asked.some((name) => !Object.hasOwn(STEPS, name)))
  throw new Error(`The steps are: ${Object.keys(STEPS).join(', ')}`)
const committed = readGenerated()
buildAddon()
for (const name of asked.length > 0 ? asked : Object.keys(STEPS)) {
  announce(name)
  STEPS[name]()
}
