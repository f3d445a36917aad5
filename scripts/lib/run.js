/** Runs the commands of a set-up step, with their output on show. */
import { spawnSync } from 'node:child_process'
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'

export const root = fileURLToPath(new URL('../..', import.meta.url))
export const cache = join(root, '.cache')

/** The target that `napi build` names. Naming it elsewhere too shares the compiled dependencies. */
export const rustTarget = () =>
  /^host: (.+)$/m.exec(spawnSync('rustc', ['-vV'], { encoding: 'utf8' }).stdout)?.[1] ?? ''

/** The flags that select the tests' build. Cargo.toml describes its profile. */
export const quickFlags = (target = rustTarget()) => [
  '--locked',
  '--profile=quick',
  `--target=${target}`,
]

/**
 * macOS 27 refuses to load the libraries that some versions of Rust have stripped. That includes
 * the compiler's own macros, so nothing is stripped on a Mac.
 */
export const stripSetting = () =>
  process.platform === 'darwin' ? { CARGO_PROFILE_RELEASE_STRIP: 'none' } : {}

/** The environment of the tests' build. Cargo rebuilds if its commands differ in this. */
export const quickEnvironment = () => ({
  // OpenSSL ignores the profile, and takes minutes to optimise.
  CFLAGS: '-O0',
  // Clippy compiles our crates, so no second pass over the dependencies is needed to lint them.
  RUSTC_WORKSPACE_WRAPPER: 'clippy-driver',
  ...stripSetting(),
  ...process.env,
})

/**
 * Runs Cargo, and reads its JSON output.
 * @param {string[]} args
 * @param {NodeJS.ProcessEnv} env
 * @returns {any[]} Its messages.
 */
export function cargoMessages(args, env) {
  const { stdout, status, error } = spawnSync(
    'cargo',
    [...args, '--message-format=json-render-diagnostics'],
    {
      cwd: root,
      env,
      encoding: 'utf8',
      maxBuffer: 1 << 28,
      stdio: ['ignore', 'pipe', 2],
    },
  )
  if (error) throw new Error('Cannot run cargo. Is it installed and on PATH?', { cause: error })
  if (status !== 0) throw new Error(`Failed: cargo ${args.join(' ')}`)
  return stdout.split('\n').flatMap((line) => (line ? [JSON.parse(line)] : []))
}

/** The arguments of Cargo that run every Rust test. */
export const rustTests = () => [
  'test',
  ...quickFlags(),
  '--workspace',
  // Another profile also keeps this build and napi's from making each other stale.
  '--config=profile.quick.package.dsh-uplink.debug-assertions=true',
]

/** @returns {string} Where cargo builds. */
export const cargoFolder = () =>
  JSON.parse(
    spawnSync('cargo', ['metadata', '--no-deps', '--format-version=1'], {
      cwd: root,
      encoding: 'utf8',
    }).stdout,
  ).target_directory

/** @param {string} title */
export function announce(title) {
  console.error(`\n==> ${title}`)
}

/**
 * @param {string} command
 * @param {string[]} args
 * @param {import('node:child_process').SpawnSyncOptions} [options]
 * @returns {string} Its standard output, if the options pipe that.
 */
export function run(command, args, options) {
  // On Windows npm is a batch file, which only a shell can start.
  const shell = process.platform === 'win32' && command === 'npm'
  const { status, error, stdout } = spawnSync(command, args, {
    cwd: root,
    stdio: ['ignore', 2, 2],
    shell,
    ...options,
  })
  if (error)
    throw new Error(`Cannot run ${command}. Is it installed and on PATH?`, { cause: error })
  if (status !== 0) throw new Error(`Failed: ${command} ${args.join(' ')}`)
  return String(stdout ?? '')
}

/**
 * Fills a folder, unless it was completed before for this version.
 * @param {string} folder
 * @param {string} version
 * @param {string} title
 * @param {() => void} install
 */
export function once(folder, version, title, install) {
  const stamp = join(folder, '.installed')
  if (existsSync(stamp) && readFileSync(stamp, 'utf8') === version) return
  announce(title)
  mkdirSync(folder, { recursive: true })
  install()
  writeFileSync(stamp, version)
}
