/** Runs a job in a Node process of its own, on the system that system-faults.c describes. */
import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { exec, tempFolder } from './index.js'

export const ON_LINUX = { skip: process.platform !== 'linux' && 'the faults need Linux' }

let library
function build() {
  const path = join(tempFolder(), 'system-faults.so')
  const source = fileURLToPath(new URL('system-faults.c', import.meta.url))
  execFileSync('cc', ['-shared', '-fPIC', '-o', path, source, '-ldl'])
  return path
}

/** The arguments with which Node runs `job(uplink, input)`, and prints its result. */
export function nodeArguments(settings, job, input) {
  const core = new URL('../../lib/core.js', import.meta.url)
  const code = `import { Uplink } from '${core}'
    const uplink = new Uplink(${JSON.stringify(settings)})
    console.log(JSON.stringify(await (${job})(uplink, ${JSON.stringify(input)})))
    await uplink.close()`
  return ['--input-type=module', '--eval', code]
}

/** The job sees nothing of the test's scope. */
export async function runWithFaults({ env, settings }, job, input) {
  const { code, stdout, stderr } = await exec(
    process.execPath,
    nodeArguments(settings, job, input),
    { env: { ...process.env, LD_PRELOAD: (library ??= build()), ...env }, timeout: 60_000 },
  )
  assert.equal(code, 0, `The job hung or failed. ${stderr}`)
  return JSON.parse(stdout)
}
