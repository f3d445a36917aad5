/**
 * `npm run build [-- napi build flags]`: the addon, and the document reader beside it. The tests
 * set UPLINK_QUICK_BUILD, so that every build which they start uses the profile `quick`.
 */
import { copyFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { readerName } from './lib/packages.js'
import { cargoFolder, quickEnvironment, root, run, rustTarget, stripSetting } from './lib/run.js'

const isQuick = Boolean(process.env.UPLINK_QUICK_BUILD)
const given = process.argv.slice(2)
const flags = isQuick ? [...given.filter((flag) => flag !== '--release'), '--profile=quick'] : given
const profile = isQuick ? 'quick' : flags.includes('--release') ? 'release' : 'debug'
const target = flags.includes('--target') ? flags[flags.indexOf('--target') + 1] : rustTarget()
const napi = join(root, 'node_modules/@napi-rs/cli/dist/cli.js')
run(
  process.execPath,
  [
    napi,
    'build',
    '--platform',
    '--esm',
    '--output-dir',
    'lib/native',
    '--js',
    'binding.js',
    '--dts',
    'binding.d.ts',
    '--no-const-enum',
    ...flags,
  ],
  { env: isQuick ? quickEnvironment() : { ...stripSetting(), ...process.env } },
)

const reader = join(root, 'lib/native', readerName(target))
// A program that is running cannot be overwritten.
rmSync(reader, { force: true })
copyFileSync(join(cargoFolder(), target, profile, readerName(target)), reader)
