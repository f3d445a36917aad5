/** A real DSH and a real gateway, joined by the plugin. */
import assert from 'node:assert/strict'
import { mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { installPlugin, startWeb } from './dsh.js'
import { startGateway } from './gateway.js'
import { until } from './index.js'

export async function startPair(t, settings, env) {
  const gateway = await startGateway(t)
  const install = await installPlugin('web', {
    settings: { ...settings, jiuwen: { gatewayURL: gateway.url, ...settings?.jiuwen } },
  })
  const web = await startWeb(t, install, env)
  const status = async (id) => (await web.command(id, '/jiuwen status')).text
  return {
    gateway,
    install,
    web,
    status,
    jiuwenId: async (id) => /Jiuwen session: (\S+)/.exec(await status(id))[1],
    idle: (id) => until(() => web.run((_, helper, own) => helper.agent(own).status === 'idle', id)),
    /** A session that has had a turn. */
    async session() {
      const id = await web.session('jiuwen-default')
      gateway.script()
      const { end } = await web.say(id, 'Hello')
      assert.equal(end.kind, 'completed', JSON.stringify(end))
      return id
    },
    /** Until the end of the subtest. */
    async set(subtest, jiuwen) {
      await web.update('uplink', { jiuwen })
      subtest.after(() =>
        web.update('uplink', {
          jiuwen: Object.fromEntries(Object.keys(jiuwen).map((key) => [key, ''])),
        }),
      )
    },
    addSkill(name, text) {
      mkdirSync(join(install.cwd, '.dsh/skills', name), { recursive: true })
      writeFileSync(
        join(install.cwd, '.dsh/skills', name, 'SKILL.md'),
        `---\nname: ${name}\n${text}\n`,
      )
    },
  }
}

/** The model's two steps that call DSH's tools, each given as `[name, arguments]`. */
export function callHost(...tools) {
  const step = (convert) => (call) => {
    const prefix = [...call.all.matchAll(/each named (mcp_\S+?_)NAME/g)].at(-1)[1]
    return { tools: tools.map(([name, args]) => convert(prefix + name, args)) }
  }
  return [
    step((query) => ['tool_search', { query, limit: 1 }]),
    step((name, args) => ['tool_call', { name, args }]),
  ]
}
