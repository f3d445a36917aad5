/**
 * Compiles and lints the whole workspace for the systems that this machine is not. Nothing is
 * linked, so the C code of our dependencies is not compiled: their Rust code gets the settings that
 * the build for this machine found.
 */
import { spawnSync } from 'node:child_process'
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { hasLibrary, standardSource } from './cross.js'
import { announce, cache, cargoFlags, cargoFolder, root, run, rustTarget } from './run.js'

const TARGETS = ['x86_64-pc-windows-msvc', 'aarch64-apple-darwin', 'x86_64-unknown-linux-musl']
const WITH_C_CODE = ['aws-lc-sys', 'openssl-sys', 'zstd-sys']

/** @param {string[]} args */
function cargoOutput(...args) {
  const { stdout, stderr, status } = spawnSync('cargo', args, {
    cwd: root,
    encoding: 'utf8',
    maxBuffer: 1 << 28,
  })
  if (status !== 0) throw new Error(`Failed: cargo ${args.join(' ')}\n${stderr}`)
  return stdout
}

/**
 * What a build script printed, as the keys that stand in for it in Cargo's configuration.
 * @param {string} printed
 */
function standIn(printed) {
  const pairs = [...printed.matchAll(/^cargo::?([\w-]+)=(.*)$/gm)]
  const flags = pairs.filter(([, key]) => key === 'rustc-cfg').map(([, , value]) => value)
  const metadata = new Map(
    pairs.filter(([, key]) => !/^(rustc|rerun|warning)/.test(key)).map(([, k, v]) => [k, v]),
  )
  const entries = [['rustc-cfg', flags], ...metadata]
  return entries.map(([key, value]) => `${key} = ${JSON.stringify(value)}\n`).join('')
}

/**
 * @param {string[]} hostFlags Those of a check for this machine.
 * @returns {string} The path of the configuration.
 */
function withoutCCode(hostFlags) {
  /** @type {{ packages: { id: string, name: string, links: string }[] }} */
  const { packages } = JSON.parse(cargoOutput('metadata', '--locked', '--format-version=1'))
  const lines = cargoOutput('clippy', ...hostFlags, '--message-format=json')
    .trim()
    .split('\n')
  const scripts = lines.map((line) => JSON.parse(line)).filter((message) => message.out_dir)
  const tables = packages
    .filter(({ name }) => WITH_C_CODE.includes(name))
    .flatMap(({ id, name, links }) => {
      const script = scripts.find((message) => message.package_id === id)
      if (!script) throw new Error(`${name} is not built for ${rustTarget()}. Run this on Linux.`)
      const keys = standIn(readFileSync(join(dirname(script.out_dir), 'output'), 'utf8'))
      return TARGETS.map((target) => `[target.${target}.${links}]\n${keys}`)
    })
  const path = join(cache, 'without-c-code.toml')
  mkdirSync(cache, { recursive: true })
  const text = tables.join('\n')
  if (!existsSync(path) || readFileSync(path, 'utf8') !== text) writeFileSync(path, text)
  return path
}

export function lintOtherPlatforms() {
  const configuration = withoutCCode(cargoFlags())
  for (const target of TARGETS) {
    announce(`Linting for ${target}`)
    const source = hasLibrary(target) ? undefined : standardSource()
    const flags = [...cargoFlags(target), ...(source?.flags ?? []), `--config=${configuration}`]
    run('cargo', ['clippy', ...flags, '--all-targets', '--', '-D', 'warnings'], {
      // Apart, since another environment would have Cargo rebuild the addon's dependencies.
      env: { ...process.env, ...source?.env, CARGO_TARGET_DIR: join(cargoFolder(), 'platforms') },
    })
  }
}
