/** Tells the engine about the events in DSH that happen outside a turn's stream. */
import { setImmediate } from 'node:timers/promises'
import { addon } from '../addon.js'
import { warn } from './errors.js'

/**
 * @param {Dsh.Context} ctx
 * @param {import('../engine.js').Engine} engine
 */
export function mountEvents(ctx, engine) {
  ctx.on('session/event', ({ id: session }, { type, data }) => {
    if (type === 'turn/end') engine.notice({ type: 'turnEnded', session })
    if (type === 'session/title' && typeof data.title === 'string')
      engine.notice({ type: 'titled', session, title: data.title })
  })
  ctx.on('session/disposed', ({ id: session }) => engine.notice({ type: 'unloaded', session }))
  ctx.inject(['workspaceRegistry'], (scope) => {
    const report = () =>
      engine.notice({
        type: 'archived',
        sessions: [...scope.get('workspaceRegistry').archivedSessionIds],
      })
    report()
    // The registry applies the change only after the event, so the report waits.
    scope.on('domain/changed', ({ domain }) => {
      if (domain === 'workspace')
        setImmediate()
          .then(report)
          .catch((error) => warn(`The archive was not synced: ${error.message}`))
    })
  })
  // Rust gives a call's id this prefix if the settings say that the user must approve the call.
  ctx.on('tools/pre-execute', (exec, next) => {
    if (!exec.callId?.startsWith('jiuwen-ask-') || (exec.rootCallId ?? exec.callId) !== exec.callId)
      return next()
    const reason = addon().hostToolQuestion(exec.name, exec.arguments)
    return next().then((/** @type {{ kind: string }} */ decision) =>
      decision.kind === 'allow'
        ? { kind: 'ask', reason: reason.en, displayReason: reason }
        : decision,
    )
  })
  // The gateway's token may be in the credentials, whose service may load after this plugin.
  const start = () =>
    engine.credentials().then(
      () => engine.notice({ type: 'started' }),
      (error) => warn(`The credentials were not read: ${error.message}`),
    )
  ctx.inject(['credentials'], start)
  void start()
}
