/**
 * Remembers which turn each of a person's messages had. A request does not say, and so a stopped
 * message would look like part of the next.
 */

/** @typedef {Record<'turnMessages' | 'stoppedMessages' | 'failedMessages', string[]>} Turns */

/** By session. @type {WeakMap<object, Turns>} */
const seen = new WeakMap()

/**
 * @param {object} session
 * @returns {Turns}
 */
export function turnsOf(session) {
  const turns = seen.get(session) ?? { turnMessages: [], stoppedMessages: [], failedMessages: [] }
  seen.set(session, turns)
  return turns
}

/** @param {Dsh.Context} ctx */
export function watchTurns(ctx) {
  ctx.on('session/event', (session, { type, data }) => {
    if (type === 'user/message' && typeof data.id === 'string')
      turnsOf(session).turnMessages.push(data.id)
    if (type !== 'turn/end') return
    const turns = turnsOf(session)
    const ended = turns.turnMessages.splice(0)
    if (data.reason?.kind === 'aborted') turns.stoppedMessages.push(...ended)
    if (data.reason?.kind === 'error') turns.failedMessages.push(...ended)
  })
}
