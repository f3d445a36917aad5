/** What the tests of Jiuwen's permissions share. */
import assert from 'node:assert/strict'
import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { randomUUID } from 'node:crypto'
import { tempFolder } from './index.js'

export const SWITCHED_ON = /The gateway's permissions were off, so they have been switched on/

/**
 * The model's steps that try to make three files with Jiuwen's own tools, and which of them exist.
 * A stock gateway has a rule that allows the first, and its plan mode does not notice the second.
 */
export function attempts(workspace) {
  const outside = tempFolder()
  const paths = {
    echo: join(workspace, randomUUID()),
    python: join(outside, 'python'),
    write_file: join(outside, 'write_file'),
  }
  return {
    steps: [
      ['bash', { command: `echo x > ${paths.echo}` }],
      ['bash', { command: `python3 -c "open('${paths.python}', 'w')"` }],
      ['write_file', { file_path: paths.write_file, content: 'x' }],
    ].map((call) => ({ tools: [call] })),
    made: () => Object.keys(paths).filter((name) => existsSync(paths[name])),
  }
}

/** The model's two steps that call a tool which the gateway offers only through a search. */
export const callDeferred = (name, args) => [
  { tools: [['tool_search', { query: name, limit: 3 }]] },
  { tools: [['tool_call', { name, args }]] },
]

/** All of the gateway's permissions that the plugin may change. */
export async function permissionsOf(gateway) {
  return {
    profile: (await gateway.rpc('config.get')).permissions_profile,
    levels: (await gateway.rpc('permissions.tools.get')).tools,
    rules: (await gateway.rpc('permissions.rules.get')).rules.map(({ id }) => id),
  }
}

/** A new Jiuwen session of this DSH. */
export async function sessionWith(web, preset, mode = 'agent') {
  const id = await web.session('jiuwen-default')
  for (const line of [`/permission ${preset}`, `/jiuwen mode ${mode}`])
    assert.equal((await web.command(id, line)).kind, 'success', line)
  return id
}
