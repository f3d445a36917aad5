/** `npm run build [-- napi build flags]`: the addon, and the PDF reader beside it. */
import { spawnSync } from 'node:child_process'
import { copyFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { root, run, rustTarget } from './lib/run.js'

const flags = process.argv.slice(2)
const target = flags.includes('--target') ? flags[flags.indexOf('--target') + 1] : rustTarget()
const napi = join(root, 'node_modules/@napi-rs/cli/dist/cli.js')
run(process.execPath, [napi, 'build', '--platform', '--esm', '--output-dir', 'lib/native', '--js', 'binding.js', '--dts', 'binding.d.ts', ...flags])

const { target_directory: built } = JSON.parse(spawnSync('cargo', ['metadata', '--no-deps', '--format-version=1'], { cwd: root, encoding: 'utf8' }).stdout)
const reader = `dsh-uplink-pdf${target.includes('windows') ? '.exe' : ''}`
// A program that is running cannot be overwritten.
rmSync(join(root, 'lib/native', reader), { force: true })
copyFileSync(join(built, target, flags.includes('--release') ? 'release' : 'debug', reader), join(root, 'lib/native', reader))
