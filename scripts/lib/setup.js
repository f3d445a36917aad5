/**
 * Installs what development needs, once. All of it goes into .cache, except a few Debian packages,
 * which are announced first.
 */
import { spawnSync } from 'node:child_process'
import { createHash } from 'node:crypto'
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { delimiter, dirname, join } from 'node:path'
import { isatty } from 'node:tty'
import { pathToFileURL } from 'node:url'
import { announce, cache, once, root, run } from './run.js'

const DSH = 'deepseek-harness-runtime-bin==0.2.1rc2'
const GATEWAY = 'workswarm==0.2.7'
const ACTIONLINT = '1.7.12'
const CARGO_DENY = '0.19.0'
/** pnpm 11 needs Node 22. */
const PNPM = 'pnpm@10'

const isWindows = process.platform === 'win32'
const program = (/** @type {string} */ venv, /** @type {string} */ name) =>
  join(venv, isWindows ? 'Scripts' : 'bin', name)

export function installModules() {
  const lock = createHash('sha256')
    .update(readFileSync(join(root, 'package-lock.json')))
    .digest('hex')
  once(join(root, 'node_modules'), lock, 'Installing the npm packages', () =>
    run('npm', ['ci', '--ignore-scripts', '--include=dev']),
  )
}

export function buildAddon() {
  installModules()
  announce('Building the addon (several minutes the first time)')
  run('npm', ['run', '--silent', 'build'])
}

/**
 * Packs the checkout with the binaries that were last built.
 * @param {string} folder It is emptied first.
 * @returns {string} The tarball.
 */
export function packCheckout(folder) {
  rmSync(folder, { recursive: true, force: true })
  mkdirSync(folder, { recursive: true })
  run('npm', ['pack', '--silent', '--ignore-scripts', '--pack-destination', folder])
  return join(folder, readdirSync(folder)[0])
}

/**
 * Installs into a virtual environment of its own, with uv, since pip takes many minutes over the
 * gateway.
 * @param {string} name
 * @param {string[]} requirements
 * @returns {(command: string) => string} The path of one of its commands.
 */
export function pythonPackages(name, requirements) {
  const uv = join(cache, 'uv')
  const venv = join(cache, name)
  once(venv, requirements.join(' '), `Installing ${requirements.join(', ')}`, () => {
    once(uv, 'uv', 'Installing uv', () => {
      const python = ['python3.11', 'python3'].find(
        (candidate) => spawnSync(candidate, ['--version']).status === 0,
      )
      run(python ?? 'python', ['-m', 'venv', uv])
      run(program(uv, 'pip'), ['install', '--quiet', 'uv'])
    })
    // uv does not read pip's settings, where a mirror would be.
    const configured = spawnSync(program(uv, 'pip'), ['config', 'get', 'global.index-url'], {
      encoding: 'utf8',
    }).stdout.trim()
    const mirror = process.env.PIP_INDEX_URL ?? configured
    const env = {
      ...(mirror && { UV_DEFAULT_INDEX: mirror }),
      UV_SYSTEM_CERTS: '1',
      UV_HTTP_TIMEOUT: '300',
      ...process.env,
    }
    run(
      program(uv, 'uv'),
      ['venv', '--quiet', '--allow-existing', '--python', program(uv, 'python'), venv],
      { env },
    )
    run(program(uv, 'uv'), ['pip', 'install', '--python', venv, ...requirements], { env })
  })
  return (command) => program(venv, command)
}

/**
 * Installs npm packages apart from the project's own.
 * @param {string} name
 * @param {string[]} packages
 * @returns {(specifier: string) => Promise<any>} Imports one of them.
 */
export function nodePackages(name, packages) {
  const folder = join(cache, name)
  const importer = join(cache, name, 'importer.mjs')
  once(folder, packages.join(' '), `Installing ${packages.join(', ')}`, () => {
    run('npm', ['install', '--prefix', folder, '--no-save', '--ignore-scripts', ...packages])
    writeFileSync(importer, 'export default (specifier) => import(specifier)\n')
  })
  return async (specifier) => (await import(pathToFileURL(importer).href)).default(specifier)
}

/** @param {string[]} args */
function apt(...args) {
  const [command, ...flags] = process.getuid?.() === 0 ? ['env'] : ['sudo', '-n']
  spawnSync(command, [...flags, 'apt-get', ...args], { stdio: ['ignore', 2, 2] })
}

/**
 * Says what is about to change outside this checkout. At a terminal, it waits for consent.
 * @param {string} change
 */
function announceSystemChange(change) {
  announce(`About to change this system, as root: ${change}`)
  if (process.env.CI || !isatty(0)) return
  console.error('Press Enter to go on, or Ctrl+C to stop.')
  if (spawnSync('sh', ['-c', 'read -r answer'], { stdio: 'inherit' }).status !== 0)
    throw new Error('Nothing was installed.')
}

/**
 * Unpacks a Debian package without installing it.
 * @param {string} name
 * @param {string} path Of a file in the package.
 * @returns {string} Where that file is now.
 */
export function debianFile(name, path) {
  const folder = join(cache, name)
  once(folder, name, `Downloading ${name}`, () => {
    // Package lists of our own leave the system's as they are, and need no root.
    const lists = join(cache, 'apt-lists')
    const options = ['-qq', '-o', `Dir::State::Lists=${lists}`, '-o', `Dir::Cache=${lists}`]
    mkdirSync(join(lists, 'partial'), { recursive: true })
    run('apt-get', [...options, 'update'])
    run('apt-get', [...options, 'download', name], { cwd: folder })
    for (const archive of readdirSync(folder).filter((file) => file.endsWith('.deb')))
      run('dpkg-deb', ['-x', archive, '.'], { cwd: folder })
  })
  return join(folder, path)
}

const onPath = (/** @type {string[]} */ ...names) =>
  (process.env.PATH ?? '')
    .split(delimiter)
    .flatMap((folder) => names.map((name) => join(folder, name)))

/** For each Debian package, the places where its program may be. */
const SYSTEM_PROGRAMS = {
  chromium: [
    process.env.CHROME_PATH ?? '',
    ...onPath('chromium', 'chromium-browser', 'google-chrome'),
    '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome',
  ],
  'gcc-mingw-w64-x86-64': onPath('x86_64-w64-mingw32-gcc'),
  'libreoffice-calc': ['/usr/lib/libreoffice/program/scalc'],
  nasm: onPath('nasm'),
  openssl: onPath('openssl'),
  'poppler-utils': onPath('pdftotext'),
  searx: ['/usr/bin/searx-run'],
  'universal-ctags': onPath('ctags-universal'),
  wine: onPath('wine'),
  wine64: ['/usr/lib/wine/wine64'],
  xdotool: onPath('xdotool'),
  xvfb: onPath('Xvfb'),
}

/** @typedef {keyof typeof SYSTEM_PROGRAMS} DebianPackage */

/**
 * Installs the packages whose programs are missing, if apt is there.
 * @param {DebianPackage[]} names
 * @returns {string[]} The path of each program.
 */
export function systemPrograms(...names) {
  const pathOf = (/** @type {DebianPackage} */ name) => SYSTEM_PROGRAMS[name].find(existsSync)
  const missing = [...new Set(names)].filter((name) => !pathOf(name))
  if (missing.length > 0 && existsSync('/usr/bin/apt-get')) {
    announceSystemChange(`apt-get update, and apt-get install ${missing.join(' ')}`)
    apt('update', '-qq')
    apt('install', '-qq', '--yes', '--no-install-recommends', ...missing)
  }
  return names.map((name) => {
    const path = pathOf(name)
    if (path) return path
    const alternative = name === 'chromium' ? ', or name a Chrome in CHROME_PATH' : ''
    throw new Error(
      `${name} is needed. Install it, as with \`sudo apt-get install ${name}\`${alternative}.`,
    )
  })
}

export const installBrowser = () => systemPrograms('chromium')[0]

/** Installs a virtual display, and a keyboard for it. */
export function installDisplay() {
  const [xvfb, xdotool] = systemPrograms('xvfb', 'xdotool')
  return { xvfb, xdotool }
}

/**
 * @param {string} prefix
 * @param {string} specification
 * @returns {boolean} Whether micromamba is there, and has installed the program.
 */
function installFromConda(prefix, specification) {
  const args = ['create', '-qy', '-p', prefix, '-c', 'conda-forge', specification]
  return spawnSync('micromamba', args, { stdio: 'ignore' }).status === 0
}

/** Takes cargo-deny from conda-forge if micromamba is there, since compiling it takes minutes. */
export function installCargoDeny() {
  const folder = join(cache, 'cargo-deny')
  const prefix = join(folder, 'prefix')
  once(folder, CARGO_DENY, 'Installing cargo-deny', () => {
    if (installFromConda(prefix, `cargo-deny=${CARGO_DENY}`)) return
    run('cargo', ['install', '--locked', '--debug', '--root', prefix, `cargo-deny@${CARGO_DENY}`])
  })
  return join(prefix, 'bin', 'cargo-deny')
}

/** @returns {string | undefined} actionlint, if it is on PATH or micromamba can install it. */
export function installActionlint() {
  const found = onPath('actionlint').find(existsSync)
  if (found || spawnSync('micromamba', ['--version']).error) return found
  const folder = join(cache, 'actionlint')
  const prefix = join(folder, 'prefix')
  once(folder, ACTIONLINT, 'Installing actionlint', () => {
    if (!installFromConda(prefix, `actionlint=${ACTIONLINT}`))
      throw new Error('micromamba could not install actionlint.')
  })
  return join(prefix, 'bin', 'actionlint')
}

export const installOpenssl = () => systemPrograms('openssl')[0]

export const installSearx = () => systemPrograms('searx')[0]

export function installWine() {
  const [gcc, wine] = systemPrograms('gcc-mingw-w64-x86-64', 'wine', 'wine64', 'nasm')
  return { gcc, wine }
}

export const installGateway = () => pythonPackages('jiuwen', [GATEWAY])

/** Compiles the gateway's largest packages, or each of the first gateways would do so itself. */
export function compileGateway() {
  const python = installGateway()('python')
  once(join(cache, 'jiuwen', 'compiled'), GATEWAY, 'Compiling the gateway', () => {
    const code = `import compileall, sys, sysconfig
for name in sys.argv[1:]:
    compileall.compile_dir(f"{sysconfig.get_path('purelib')}/{name}", quiet=2)`
    run(python, ['-W', 'ignore', '-c', code, 'jiuwenswarm', 'openai', 'openjiuwen'])
  })
}

/**
 * @param {string} home
 * @returns {{ dsh: string, env: NodeJS.ProcessEnv }} DSH's command, and the environment in which to
 *   run it.
 */
export function installDsh(home) {
  nodePackages('pnpm', [PNPM])
  const PATH = [
    join(cache, 'pnpm', 'node_modules', '.bin'),
    dirname(process.execPath),
    process.env.PATH,
  ].join(delimiter)
  // Under `npm run`, these would point pnpm at this checkout.
  const inherited = Object.entries(process.env).filter(
    ([name]) => !/^npm_(package|lifecycle|config_(local_)?prefix)/.test(name),
  )
  const env = {
    ...Object.fromEntries(inherited),
    PATH,
    DSH_HOME: home,
    DSH_TELEMETRY_MODE: 'DISABLED',
  }
  return { dsh: pythonPackages('dsh', [DSH])('dsh'), env }
}
