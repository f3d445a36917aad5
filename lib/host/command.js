/** Registers the `/jiuwen` command. */
import { readCatalogue } from '../catalogue.js'
import { dshLlm, tryRegister } from './errors.js'
import { selectedModel, sessionFacts } from './session.js'

/**
 * @param {Dsh.Context} ctx
 * @param {import('../engine.js').Engine} engine
 * @param {import('./language.js').PersonLocale} locale
 */
export function mountCommand(ctx, engine, locale) {
  /** @param {{ agent: any, rawInput: string, signal?: AbortSignal }} invocation */
  async function handler({ agent, rawInput, signal }) {
    const invocation = {
      sessionId: agent.id,
      input: rawInput,
      model: selectedModel(ctx, agent),
      isRunning: agent.status === 'running',
      facts: sessionFacts(ctx, agent),
    }
    const result = await engine.run((call) => call.command(invocation), signal)
    if (result.kind === 'success' && result.action) carryOut(result.action, agent)
    return { kind: result.kind, text: result.text }
  }

  function register() {
    const { description } = readCatalogue(locale.language).jiuwenCommand
    const input = { hint: 'status | mode | model | help' }
    return tryRegister('The command /jiuwen', () =>
      ctx.commands.register({ name: 'jiuwen', description, input, handler }),
    )
  }

  let dispose = register()
  // DSH has one description for each command, so another language needs another registration.
  function registerAgain() {
    dispose?.()
    dispose = register()
  }
  ctx.effect(() => {
    locale.onChange.add(registerAgain)
    return () => locale.onChange.delete(registerAgain)
  })
}

/**
 * Does what the Web UI does for Stop, or for a message that steers.
 * @param {import('../native/binding.js').HostAction} action
 * @param {any} agent
 */
function carryOut(action, agent) {
  if (action.type === 'stop') return agent.cancel({ kind: 'user' }, { keepInbox: true })
  const content = [{ type: 'text', text: action.text }]
  const message = dshLlm?.createUserMessage({ content, source: { kind: 'user' } })
  agent.steer({ ...message, id: action.messageId })
}
