/**
 * `npm test [-- step ...]`: every check, with its own set-up. Steps: lint, rust, platforms, addon,
 * browser, e2e, install.
 */
import { spawn } from 'node:child_process'
import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { announce, cache, cargoFlags, root, run } from './lib/run.js'
import {
  buildAddon,
  installBrowser,
  installCargoDeny,
  installDisplay,
  installDsh,
  installGateway,
  installOpenssl,
  installSearx,
  packCheckout,
} from './lib/setup.js'

// CI compiles every dependency for a single run, and light optimisation saves a quarter of that.
// Elsewhere the tests share the release build with the benchmarks.
if (process.env.CI) {
  process.env.CARGO_PROFILE_RELEASE_OPT_LEVEL ??= '1'
  process.env.CARGO_PROFILE_RELEASE_LTO ??= 'off'
}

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
 * The address guard looks up the names that a test's proxy serves. With this, glibc asks no DNS
 * server, so whatever those tests need must be installed first.
 */
const WITHOUT_DNS = { ...process.env, RES_OPTIONS: 'attempts:0' }

/**
 * @param {string} folder
 * @param {{ filesAtOnce?: number, env?: NodeJS.ProcessEnv }} [options]
 */
function nodeTests(folder, { filesAtOnce = 1, env } = {}) {
  const files = readdirSync(join(root, folder)).filter((name) => name.endsWith('.test.js'))
  run(
    process.execPath,
    [
      '--test',
      `--test-concurrency=${filesAtOnce}`,
      '--test-reporter=spec',
      ...files.map((name) => join(folder, name)),
    ],
    { ...shown, env },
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
  rust: () => run('cargo', ['test', ...cargoFlags(), '--lib', '--bins'], shown),
  platforms() {
    // It goes on beside the later steps, most of which wait for something.
    const child = spawn(process.execPath, ['scripts/lint-platforms.js'], { cwd: root, ...shown })
    child.on('exit', (code) => {
      if (code === 0) return
      console.error('The step platforms failed.')
      process.exitCode = 1
    })
  },
  addon() {
    installOpenssl()
    nodeTests('__test__', { env: WITHOUT_DNS })
  },
  browser() {
    installBrowser()
    installDisplay()
    nodeTests('__test__/browser', { env: WITHOUT_DNS })
  },
  e2e() {
    installBrowser()
    installDsh(cache)
    installGateway()
    installDisplay()
    installSearx()
    // Packing takes seconds, so the files share one tarball.
    const env = { ...process.env, TEST_TARBALL: packCheckout(join(cache, 'packed')) }
    nodeTests('__test__/e2e', { filesAtOnce: 2, env })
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
