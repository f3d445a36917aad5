/** The parts of the card that ask the host something: a check, and the reading of a URL. */
window.__ModuleLoader__.load({
  id: 'dsh-uplink',
  chunk: 'client.trial.js',
  /** @returns {(kit: Card.Kit, controls: Card.Controls) => Card.Trials} */
  factory:
    () =>
    ({ React, post }, { Findings, fill }) => {
      const h = React.createElement

      /** @type {(level: Card.Finding['level'], key: string, values?: Card.Values) => Card.Answer} */
      const only = (level, key, values = {}) => ({ findings: [{ level, key, values }] })

      /** @type {Card.Trials['useRequest']} */
      function useRequest(route) {
        const [answer, setAnswer] = React.useState(/** @type {Card.Answer} */ ({}))
        const running = React.useRef(new AbortController())
        React.useEffect(() => () => running.current.abort(), [])
        /** @param {Card.Answer} shown */
        function replace(shown) {
          running.current.abort()
          running.current = new AbortController()
          setAnswer(shown)
          return running.current.signal
        }
        return {
          ...answer,
          forget: () => void replace({}),
          sayToSave: () => void replace(only('warning', 'saveFirst')),
          async ask(input) {
            const signal = replace(only('note', 'waiting'))
            const reply = await post(route, input, signal).catch(({ message, isDisconnected }) =>
              only('error', isDisconnected ? 'disconnected' : 'verbatim', { text: message }),
            )
            if (!signal.aborted) setAnswer(reply)
          },
        }
      }

      /** @type {Card.Trials['Trial']} */
      function Trial({ url, setUrl, form, isServing, words }) {
        const { card } = words
        const preview = useRequest('preview')
        const { markdown, offset, nextOffset, totalChars } = preview
        React.useLayoutEffect(preview.forget, [url, form.version])
        /** @param {number} [from] */
        function read(from) {
          if (form.isEdited('fetch')) preview.sayToSave()
          else if (url.trim()) void preview.ask({ url, offset: from })
        }
        /** Enter would otherwise save the form. @param {import('react').KeyboardEvent} event */
        function onKeyDown(event) {
          if (event.key !== 'Enter' || event.nativeEvent.isComposing) return
          event.preventDefault()
          read()
        }
        const range = { from: offset, to: nextOffset ?? totalChars, total: totalChars }
        return h(
          'section',
          { className: 'uplink-field', id: 'uplink-trial' },
          h('label', { htmlFor: 'uplink-url' }, card.tryUrl),
          h(
            'div',
            { className: 'uplink-line' },
            h('input', {
              id: 'uplink-url',
              type: 'text',
              inputMode: 'url',
              value: url,
              placeholder: 'example.com',
              spellCheck: false,
              onChange: ({ target }) => setUrl(target.value),
              onKeyDown,
              'aria-describedby': 'uplink-url-hint',
            }),
            h(
              'button',
              { type: 'button', disabled: !url.trim(), onClick: () => read() },
              card.read,
            ),
          ),
          h(
            'p',
            { id: 'uplink-url-hint', className: 'uplink-hint' },
            card[isServing ? 'tryHint' : 'tryHintOff'],
          ),
          h('div', { role: 'status' }, h(Findings, { findings: preview.findings, words })),
          markdown && h('pre', { tabIndex: 0 }, markdown),
          markdown &&
            h(
              'div',
              { className: 'uplink-line' },
              h('p', { className: 'uplink-hint' }, fill(card.shown, range)),
              nextOffset &&
                h('button', { type: 'button', onClick: () => read(nextOffset) }, card.readOn),
            ),
        )
      }

      return { useRequest, Trial }
    },
})
