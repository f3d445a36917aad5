/**
 * Records which of the user's messages belong to the running turn, to a stopped turn or to a failed
 * turn. DSH's request does not say, so a stopped message would look like a part of the next turn.
 */

/**
 * @typedef {Record<'turnMessages' | 'stoppedMessages' | 'failedMessages', string[]>} TurnMessages
 */

/** The message ids of each session. @type {WeakMap<object, TurnMessages>} */
const bySession = new WeakMap()

/**
 * @param {object} session
 * @returns {TurnMessages}
 */
export function turnMessagesOf(session) {
  const turns = bySession.get(session) ?? {
    turnMessages: [],
    stoppedMessages: [],
    failedMessages: [],
  }
  bySession.set(session, turns)
  return turns
}

/** @param {Dsh.Context} ctx */
export function watchTurns(ctx) {
  ctx.on('session/event', (session, { type, data }) => {
    if (type === 'user/message' && typeof data.id === 'string')
      turnMessagesOf(session).turnMessages.push(data.id)
    if (type !== 'turn/end') return
    const turns = turnMessagesOf(session)
    const ended = turns.turnMessages.splice(0)
    if (data.reason?.kind === 'aborted') turns.stoppedMessages.push(...ended)
    if (data.reason?.kind === 'error') turns.failedMessages.push(...ended)
  })
}
