/**
 * `npm test [-- step ...]`: every check, with its own set-up. Steps: lint, rust, platforms, addon,
 * browser, e2e, install.
 */
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { readdirSync, readFileSync } from 'node:fs'
import { availableParallelism } from 'node:os'
import { join } from 'node:path'
import { announce, cache, quickEnvironment, root, run, rustTests } from './lib/run.js'
import {
  buildAddon,
  installActionlint,
  installCargoDeny,
  installModules,
  packCheckout,
  systemPrograms,
} from './lib/setup.js'

process.env.UPLINK_QUICK_BUILD = '1'
// An incremental build pays off only in a later run.
if (process.env.CI) process.env.CARGO_INCREMENTAL ??= '0'

const GENERATED = [
  'lib/native/binding.d.ts',
  'lib/native/settings.json',
  'lib/native/settings.d.ts',
  'docs/settings.md',
  'docs/commands.md',
]
const readGenerated = () => GENERATED.map((path) => readFileSync(join(root, path), 'utf8'))
/** Each end-to-end file runs a gateway and a DSH, so memory limits how many can run. */
const processors = Math.min(availableParallelism(), 4)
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

/**
 * Starts one of our scripts beside the steps. If it fails, so does the run.
 * @param {string[]} args
 * @returns {Promise<boolean>} Whether it succeeded.
 */
async function startScript(...args) {
  const child = spawn(process.execPath, args, { cwd: root, stdio: ['ignore', 2, 2] })
  process.on('exit', () => child.kill())
  const [code] = await once(child, 'exit')
  if (code === 0) return true
  console.error(`Failed: node ${args.join(' ')}`)
  process.exitCode = 1
  return false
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
    run('cargo', ['fmt', '--all', '--check'])
    // Clippy has linted the libraries in the addon's build, and here it lints their tests.
    run('cargo', [...rustTests(), '--no-run'], { env: quickEnvironment() })
    run(installCargoDeny(), ['--locked', 'check', 'licenses', 'bans', 'sources'])
    run('npm', ['run', '--silent', 'format:check'])
    run('npm', ['exec', '--', 'oxlint', '--deny-warnings'])
    run('npm', ['exec', '--', 'tsc'])
    const actionlint = installActionlint()
    if (actionlint) run(actionlint, ['.github/workflows/ci.yml'])
    else announce('The workflow was NOT linted: that needs actionlint or micromamba on PATH')
  },
  rust: () => run('cargo', rustTests(), { ...shown, env: quickEnvironment() }),
  // This lint goes on beside the later steps, and uses the time in which they wait.
  platforms: () => void startScript('scripts/lint-platforms.js'),
  // There are more files at once than processors, because a file often waits for a timer.
  addon: () => nodeTests('__test__', { filesAtOnce: 2 * processors, env: WITHOUT_DNS }),
  browser: () => nodeTests('__test__/browser', { env: WITHOUT_DNS }),
  e2e() {
    // Packing takes seconds, so the files share one tarball.
    const env = { ...process.env, TEST_TARBALL: packCheckout(join(cache, 'packed')) }
    nodeTests('__test__/e2e', { filesAtOnce: processors + 1, env })
  },
  install: () => nodeTests('__test__/install'),
}

/** @type {Record<string, import('./lib/setup.js').DebianPackage[]>} */
const DEBIAN_PACKAGES = {
  addon: ['openssl'],
  browser: ['chromium', 'openssl', 'xdotool', 'xvfb'],
  e2e: ['chromium', 'openssl', 'searx', 'xdotool', 'xvfb'],
  install: ['chromium'],
}

const steps = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(STEPS)
if (steps.some((name) => !Object.hasOwn(STEPS, name)))
  throw new Error(`The steps are: ${Object.keys(STEPS).join(', ')}`)
if (steps.includes('lint')) process.env.CLIPPY_ARGS = '-Dwarnings'
systemPrograms(...steps.flatMap((name) => DEBIAN_PACKAGES[name] ?? []))
const committed = readGenerated()
installModules()
const installing = startScript('scripts/install-tools.js', ...steps)
buildAddon()
if (await installing) {
  for (const name of steps) {
    announce(name)
    STEPS[name]()
  }
}
