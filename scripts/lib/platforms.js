/**
 * Compiles and lints the whole workspace for the systems that this machine is not. Nothing is
 * linked, so the C code of our dependencies is not compiled: their Rust code gets the settings that
 * the build for this machine found.
 */
import { spawnSync } from 'node:child_process'
import { copyFileSync, existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { hasLibrary, standardSource } from './cross.js'
import {
  announce,
  cache,
  cargoMessages,
  once,
  quickEnvironment,
  quickFlags,
  root,
  run,
  rustTarget,
  rustTests,
} from './run.js'

const TARGETS = ['x86_64-pc-windows-msvc', 'aarch64-apple-darwin', 'x86_64-unknown-linux-musl']
const WITH_C_CODE = ['aws-lc-sys', 'libsqlite3-sys', 'openssl-sys', 'zstd-sys']
const SYSROOT = join(cache, 'sysroot')

/**
 * @param {string} command
 * @param {string[]} args
 */
function outputOf(command, ...args) {
  const { stdout, stderr, status } = spawnSync(command, args, {
    cwd: root,
    encoding: 'utf8',
    maxBuffer: 1 << 28,
  })
  if (status !== 0) throw new Error(`Failed: ${command} ${args.join(' ')}\n${stderr}`)
  return stdout
}

/**
 * Makes a standard library for each target that has none installed. A lint needs only the library's
 * metadata, which takes a fraction of the time of `-Zbuild-std`.
 * @returns {string[]} The targets whose library is in {@link SYSROOT}.
 */
export function installStandardLibraries() {
  const missing = TARGETS.filter((target) => !hasLibrary(target))
  for (const target of missing) {
    const folder = join(SYSROOT, 'lib/rustlib', target)
    once(folder, outputOf('rustc', '--version'), `Preparing Rust's library for ${target}`, () => {
      const manifest = join(standardSource().library, 'sysroot/Cargo.toml')
      const build = join(SYSROOT, 'build')
      const messages = cargoMessages(
        ['check', '--quiet', '--locked', `--manifest-path=${manifest}`, `--target=${target}`],
        {
          ...process.env,
          CARGO_INCREMENTAL: '0',
          CARGO_TARGET_DIR: build,
          RUSTC_BOOTSTRAP: '1',
          RUSTFLAGS: '-Zforce-unstable-if-unmarked -Awarnings',
        },
      )
      const libraries = join(folder, 'lib')
      rmSync(libraries, { recursive: true, force: true })
      mkdirSync(libraries)
      for (const file of messages.flatMap(({ filenames }) => filenames ?? []))
        if (file.startsWith(join(build, target)))
          copyFileSync(file, join(libraries, basename(file)))
      rmSync(build, { recursive: true })
    })
  }
  return missing
}

/**
 * Turns a build script's output into the keys that replace the script in Cargo's configuration.
 * @param {string} printed
 */
function overrideKeys(printed) {
  const pairs = [...printed.matchAll(/^cargo::?([\w-]+)=(.*)$/gm)]
  const flags = pairs.filter(([, key]) => key === 'rustc-cfg').map(([, , value]) => value)
  const metadata = new Map(
    pairs.filter(([, key]) => !/^(rustc|rerun|warning)/.test(key)).map(([, k, v]) => [k, v]),
  )
  const entries = [['rustc-cfg', flags], ...metadata]
  return entries.map(([key, value]) => `${key} = ${JSON.stringify(value)}\n`).join('')
}

/** @returns {string[]} The tables of Cargo's configuration that leave the C code out. */
function buildScriptOverrides() {
  /** @type {{ packages: { id: string, name: string, links: string }[] }} */
  const { packages } = JSON.parse(outputOf('cargo', 'metadata', '--locked', '--format-version=1'))
  const messages = cargoMessages([...rustTests(), '--no-run', '--quiet'], quickEnvironment())
  const scripts = messages.filter((message) => message.out_dir)
  return packages
    .filter(({ name }) => WITH_C_CODE.includes(name))
    .flatMap(({ id, name, links }) => {
      const script = scripts.find((message) => message.package_id === id)
      if (!script) throw new Error(`${name} is not built for ${rustTarget()}. Run this on Linux.`)
      const keys = overrideKeys(readFileSync(join(dirname(script.out_dir), 'output'), 'utf8'))
      // A script may also leave Rust code for its crate to include, as SQLite's does.
      const generated = `rustc-env = { OUT_DIR = ${JSON.stringify(script.out_dir)} }\n`
      return TARGETS.map((target) => `[target.${target}.${links}]\n${keys}${generated}`)
    })
}

export function lintOtherPlatforms() {
  const sysroots = installStandardLibraries().map(
    (target) => `[target.${target}]\nrustflags = ${JSON.stringify(['--sysroot', SYSROOT])}\n`,
  )
  const path = join(cache, 'other-platforms.toml')
  const text = [...sysroots, ...buildScriptOverrides()].join('\n')
  mkdirSync(cache, { recursive: true })
  if (!existsSync(path) || readFileSync(path, 'utf8') !== text) writeFileSync(path, text)
  for (const target of TARGETS) {
    announce(`Linting for ${target}`)
    // The tests' build has already compiled the build scripts and macros that this needs.
    const flags = [...quickFlags(target), `--config=${path}`, '--workspace', '--all-targets']
    run('cargo', ['clippy', '--quiet', ...flags, '--', '-D', 'warnings'])
  }
}
