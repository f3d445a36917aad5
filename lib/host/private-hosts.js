/** Asks the person before a tool reads a private host that its call names. */
import { dialogSignal } from './approval.js'
import { warn } from './errors.js'
import { rootSessionId } from './session.js'
import { currentSettings } from './settings.js'

/**
 * @param {Dsh.Context} ctx
 * @param {import('../engine.js').Engine} engine
 * @param {Dsh.Config} config
 */
export function mountHostApproval(ctx, engine, config) {
  /** The open dialogs. Calls that run side by side share one. @type {Map<string, Promise<void>>} */
  const open = new Map()

  /**
   * @param {import('../native/binding.js').HostQuestion} asked
   * @param {Dsh.Execution} execution
   * @param {string} session
   */
  async function ask(asked, { agent, signal }, session) {
    const { entry, header, question, sessionLabel, alwaysLabel, alwaysHint, refuseLabel } = asked
    const options = [
      { label: sessionLabel },
      { label: alwaysLabel, description: alwaysHint },
      { label: refuseLabel },
    ]
    const questions = [{ id: 'private-host', header, question, options }]
    // The person may dismiss the dialog, and a subagent or a headless run has none.
    const reply = await ctx
      .get('userQuestions')
      .ask({ questions, agent, signal: dialogSignal(ctx, signal) })
      .catch(() => undefined)
    const chosen = reply?.answers[0]?.selected[0]
    if (chosen === sessionLabel || (chosen === alwaysLabel && !(await save(entry))))
      engine.approveHost(session, entry)
  }

  /**
   * Adds an entry to `fetch.allowHosts`, and leaves the others as the person wrote them.
   * @param {string} entry
   * @returns {Promise<boolean>} Whether it was saved.
   */
  async function save(entry) {
    const section = currentSettings(config).fetch ?? {}
    const key = Object.keys(section).find((typed) => /^allow.?hosts$/i.test(typed)) ?? 'allowHosts'
    try {
      await ctx
        .get('settings')
        .update('uplink', { fetch: { [key]: [section[key] || [], entry].flat() } })
      return true
    } catch (error) {
      warn(
        `${entry} is allowed for this session only, as the settings were not saved: ${/** @type {Error} */ (error).message}`,
      )
      return false
    }
  }

  /** @param {Dsh.Execution} execution */
  function mayAsk({ name, agent }) {
    const isOurs =
      name === 'web_fetch'
        ? ctx.get('web')?.config?.fetchProvider?.get?.() === 'uplink'
        : name.startsWith('web_')
    return isOurs && Boolean(agent && ctx.get('userQuestions'))
  }

  /** @param {Dsh.Execution} execution */
  async function askAll(execution) {
    const { name, agent, signal } = execution
    const session = String(rootSessionId(ctx, agent))
    // The call itself reports a bad argument, or that it was cancelled.
    const questions = await engine
      .run((call) => call.hostQuestions(name, execution.arguments, session), signal)
      .catch(() => [])
    for (const question of questions) {
      const key = `${session} ${question.entry}`
      if (!open.has(key))
        open.set(
          key,
          ask(question, execution, session).finally(() => open.delete(key)),
        )
      await open.get(key)
    }
  }

  // This comes before DSH's own listener, so that the tool's time limit starts after the answer.
  ctx.on(
    'tools/execute',
    async (execution, next) => {
      if (mayAsk(execution)) await askAll(execution)
      return next()
    },
    { prepend: true },
  )
  ctx.on('session/disposed', ({ id }) => engine.forgetApprovals(id))
}
