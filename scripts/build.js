/** `npm run build [-- napi build flags]`: the addon, and the document reader beside it. */
import { copyFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { readerName } from './lib/packages.js'
import { cargoFolder, root, run, rustTarget } from './lib/run.js'

const flags = process.argv.slice(2)
const target = flags.includes('--target') ? flags[flags.indexOf('--target') + 1] : rustTarget()
const napi = join(root, 'node_modules/@napi-rs/cli/dist/cli.js')
run(process.execPath, [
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
])

const reader = join(root, 'lib/native', readerName(target))
// A program that is running cannot be overwritten.
rmSync(reader, { force: true })
copyFileSync(
  join(
    cargoFolder(),
    target,
    flags.includes('--release') ? 'release' : 'debug',
    readerName(target),
  ),
  reader,
)
