/** The card's layout: three groups, each with its state and a test, and its settings folded. */
window.__ModuleLoader__.load({
  id: 'dsh-uplink',
  chunk: 'client.card.js',
  /**
   * @returns {(kit: Card.Kit, forms: Card.Forms, controls: Card.Controls, trials: Card.Trials) =>
   *   import('react').FC<Card.Described>}
   */
  factory:
    () =>
    ({ React }, { useForm, useProviders }, controls, { useRequest, Trial }) => {
      const h = React.createElement
      const { Field, Engines, Switch, Findings, fill } = controls
      /** An engine's key is a credential and no setting, so the schema lacks it. */
      const KEY = /** @type {Card.Schema} */ ({ type: 'string', role: 'secret' })

      /** @param {{ providers: Card.Providers, words: Card.Words }} props */
      function Providers({ providers: { snapshot, isOurs, failure, toggle }, words: { card } }) {
        if (snapshot.status !== 'ready') return null
        const id = 'uplink-providers'
        const current = {
          searchProvider: snapshot.value.searchProvider ?? card.automatic,
          fetchProvider: snapshot.value.fetchProvider ?? card.automatic,
        }
        return h(
          'div',
          { className: 'uplink-field' },
          h(
            'div',
            { className: 'uplink-line' },
            h('label', { htmlFor: id }, card.providers),
            h(Switch, { id, isOn: isOurs, disabled: !snapshot.writable, onChange: toggle }),
          ),
          failure && h('p', { role: 'alert', className: 'uplink-error' }, failure),
          h(
            'p',
            { id: `${id}-hint`, className: 'uplink-hint' },
            fill(card[isOurs ? 'providersOurs' : 'providersOther'], current),
          ),
        )
      }

      /**
       * @param {string} path
       * @param {Card.Schema} block
       * @returns {[string, Card.Schema][]}
       */
      const fieldsOf = (path, block) =>
        Object.entries(block.properties).flatMap(([key, field]) =>
          field.role === 'section'
            ? fieldsOf(`${path}.${key}`, field)
            : [[`${path}.${key}`, field]],
        )

      /** @param {{ group: string, section: Card.Schema, form: Card.Form, words: Card.Words }} props */
      function Settings({ group, section, form, words }) {
        const fields = new Map(fieldsOf(group, section))
        const show = (/** @type {string} */ path) =>
          h(path === 'search.engines' ? Engines : Field, {
            key: path,
            path,
            field: fields.get(path) ?? KEY,
            form,
            words,
          })
        const isOfUnusedEngine = (/** @type {string} */ path) => {
          const [, engine] = /^search\.(\w+)\./.exec(path) ?? []
          return engine && !form.engines.includes(engine) && !(path in form.draft)
        }
        // The settings that have a label are the common ones.
        const common = Object.keys(words.labels).filter((path) => path.startsWith(`${group}.`))
        return h(
          'details',
          null,
          h('summary', null, words.card.settings),
          common.filter((path) => !isOfUnusedEngine(path)).map(show),
          h(
            'details',
            null,
            h('summary', null, words.card.advanced),
            [...fields.keys()].filter((path) => !common.includes(path)).map(show),
          ),
        )
      }

      /**
       * @param {{ group: string, section: Card.Schema, form: Card.Form, words: Card.Words,
       *   url: string }} props
       */
      function Group({ url, ...props }) {
        const { group, form, words } = props
        const state = useRequest('check')
        const test = useRequest('check')
        // Before the page is painted, or it could cancel a test begun after "Saved".
        React.useLayoutEffect(() => void state.ask({ group }), [form.version])
        React.useLayoutEffect(test.forget, [form.version, group === 'fetch' && url])
        async function onClick() {
          if (form.isEdited(group)) return test.sayToSave()
          await test.ask({ group, test: true, url })
          await state.ask({ group })
        }
        // No tick stands beside what the last test found broken.
        const failures = test.findings?.filter(({ level }) => level === 'error') ?? []
        const standing = state.findings?.map((finding) => {
          const { source } = finding.values
          const isBelied = failures.some(({ values }) => !source || values.source === source)
          return isBelied && finding.level === 'ok'
            ? { ...finding, level: /** @type {const} */ ('note') }
            : finding
        })
        const isRepeated = (/** @type {Card.Finding} */ { key, values }) =>
          failures.some((other) => other.key === key && other.values.source === values.source)
        return h(
          'section',
          { 'aria-labelledby': `uplink-${group}` },
          h(
            'div',
            { className: 'uplink-line' },
            h('h3', { id: `uplink-${group}` }, words.card[group]),
            h(
              'button',
              {
                type: 'button',
                onClick,
                disabled: form.status?.key === 'saving',
                title: words.card[`${group}Test`],
                'aria-describedby': `uplink-${group}`,
              },
              words.card.test,
            ),
          ),
          h(Findings, { findings: standing?.filter((finding) => !isRepeated(finding)), words }),
          h(
            'div',
            { role: 'status', className: 'uplink-test' },
            h(Findings, { findings: test.findings, words }),
          ),
          h(Settings, props),
        )
      }

      /** @param {{ words: Card.Words }} props */
      function Log({ words }) {
        const { findings, ask } = useRequest('check')
        return h(
          'details',
          { onToggle: () => ask({ group: 'log' }) },
          h('summary', null, words.card.log),
          h(Findings, { findings, words }),
        )
      }

      /** @param {Element | null | undefined} inner */
      function unfold(inner) {
        for (
          let fold = inner?.closest('details');
          fold;
          fold = fold.parentElement?.closest('details')
        )
          fold.open = true
      }

      function showFirstError() {
        const invalid = /** @type {HTMLElement | null} */ (
          document.querySelector('.uplink [aria-invalid=true]')
        )
        unfold(invalid)
        invalid?.focus()
      }

      /** A sticky bar stops at its pane's padding, and the page would show below it. */
      function reachEdge(/** @type {HTMLElement | null} */ bar) {
        let pane = bar?.parentElement
        while (pane && !/auto|scroll/.test(getComputedStyle(pane).overflowY))
          pane = pane.parentElement
        if (bar && pane) bar.style.bottom = `-${getComputedStyle(pane).paddingBottom}`
      }

      /** The browser takes what lies under the bar for visible. */
      function uncoverFocus() {
        const bar = document.querySelector('.uplink footer')
        const focused = document.activeElement
        if (!bar || !focused?.closest('.uplink') || bar.contains(focused)) return
        // A click must not move what it is on.
        if (!focused.matches(':focus-visible')) return
        if (focused.getBoundingClientRect().bottom > bar.getBoundingClientRect().top)
          focused.scrollIntoView({ block: 'center' })
      }

      /** @param {{ form: Card.Form, canSave: boolean, words: Card.Words }} props */
      function SaveBar({ form: { status, snapshot, discard }, canSave, words }) {
        const isPending = canSave || Boolean(status)
        React.useLayoutEffect(() => void (isPending && uncoverFocus()), [isPending])
        const reason = status?.isDisconnected ? words.findings.disconnected : status?.reason
        const message = status && fill(words.card[status.key], { reason })
        const hasFailed = /invalid|conflict|saveFailed/.test(status?.key ?? '')
        return h(
          'footer',
          { 'data-pending': isPending, ref: reachEdge },
          h('button', { type: 'submit', disabled: !canSave }, words.card.save),
          canSave && h('button', { type: 'button', onClick: discard }, words.card.discard),
          h(
            'p',
            { role: 'status', className: hasFailed ? 'uplink-error' : 'uplink-hint' },
            snapshot.writable ? message : words.card.readOnly,
          ),
        )
      }

      return function View({ schema, words, style, stock }) {
        const form = useForm()
        const providers = useProviders(stock)
        const [url, setUrl] = React.useState('')
        const { status, snapshot } = form
        React.useEffect(() => void (status?.key === 'invalid' && showFirstError()), [status])
        // A draft that was left is shown again.
        React.useEffect(() => {
          for (const path of Object.keys(form.draft))
            unfold(document.getElementById(`uplink-${path.replaceAll('.', '-')}`))
        }, [snapshot.status])
        if (snapshot.status === 'loading') return null
        const canSave = Object.keys(form.draft).length > 0 && status?.key !== 'saving'
        /** @param {import('react').FormEvent} event */
        function onSubmit(event) {
          event.preventDefault()
          if (canSave) void form.save()
        }
        const isServing = providers.snapshot.value?.fetchProvider === 'uplink'
        return h(
          'form',
          { className: 'uplink', onSubmit, onFocus: uncoverFocus },
          h('style', null, style),
          h(Findings, { findings: form.warnings, words }),
          h(Providers, { providers, words }),
          Object.entries(schema.properties).map(([group, section]) =>
            h(Group, { key: group, group, section, form, words, url }),
          ),
          h(Trial, { url, setUrl, form, isServing, words }),
          h(Log, { words }),
          h(SaveBar, { form, canSave, words }),
        )
      }
    },
})
