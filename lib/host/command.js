/** The `/jiuwen` command. */
import { claim } from './errors.js'

/**
 * @param {Dsh.Context} ctx
 * @param {import('../engine.js').Engine} engine
 */
export function mountCommand(ctx, engine) {
  /** @param {{ agent: { id: string }, rawInput: string, signal?: AbortSignal }} invocation */
  const handler = ({ agent, rawInput, signal }) => engine.run('command', { sessionId: agent.id, input: rawInput }, signal)
  claim('The command /jiuwen', () => ctx.commands.register({ name: 'jiuwen', description: 'JiuwenSwarm: status, mode, model', input: { hint: 'status | mode NAME | model NAME' }, handler }))
}
