/** Registers the `/jiuwen` command. */
import { tryRegister } from './errors.js'
import { selectedModel, sessionFacts } from './session.js'

/**
 * @param {Dsh.Context} ctx
 * @param {import('../engine.js').Engine} engine
 */
export function mountCommand(ctx, engine) {
  /** @param {{ agent: { id: string }, rawInput: string, signal?: AbortSignal }} invocation */
  const handler = ({ agent, rawInput, signal }) => {
    const facts = sessionFacts(ctx, agent)
    const model = selectedModel(ctx, agent)
    return engine.run(
      (call) => call.command({ sessionId: agent.id, input: rawInput, model, facts }),
      signal,
    )
  }
  const description = 'JiuwenSwarm: sessions, models, skills, jobs and permissions'
  tryRegister('The command /jiuwen', () =>
    ctx.commands.register({
      name: 'jiuwen',
      description,
      input: { hint: 'status | help [TOPIC] | …' },
      handler,
    }),
  )
}
