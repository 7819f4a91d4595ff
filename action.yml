name: Skipwarden
description: Review the tests that a pull request skips or enables, as annotations and a job summary.
branding:
  icon: eye
  color: blue

inputs:
  token:
    description: A token that can read contents and pull requests. Nothing is written with it.
    default: ${{ github.token }}
  pull-request:
    description: The pull request's number. Without one, as on a push or in a merge queue, there is nothing to review.
    default: ${{ github.event.pull_request.number }}
  fail-on:
    description: Fail at this level or above (note, warning, error or never). By default the configuration decides.
    default: ""
  results:
    description: Test logs or JUnit files from earlier steps, one path or glob to a line, oldest first.
    default: ""
  python:
    description: A Python of version 3.11 or newer on the runner. By default actions/setup-python provides one.
    default: ""
  api-calls:
    description: After this many API calls, further logs and artifacts are left unread. By default 50.
    default: ""

# The pull request is read through the API, and its code must stay inert even if the job checked it out:
# - Python runs isolated or with an empty PYTHONPATH, and pip runs outside the workspace.
# - Every expression reaches a script as a variable, never as a part of its text.
runs:
  using: composite
  steps:
    - id: python
      if: inputs.pull-request != '' && inputs.python == ''
      uses: actions/setup-python@ece7cb06caefa5fff74198d8649806c4678c61a1 # v6.3.0
      with:
        python-version: "3.13"
        # The job's later steps keep their own Python. So the steps below must find this one's library,
        # which on a self-hosted runner or in a container is not where it was built.
        update-environment: false

    - id: install
      name: Install Skipwarden
      if: inputs.pull-request != ''
      shell: bash
      working-directory: ${{ runner.temp }}
      env:
        PYTHON: ${{ inputs.python || steps.python.outputs.python-path }}
        PROVIDED: ${{ steps.python.outputs.python-path }}
        PYTHONPATH: ""
        SOURCE: ${{ github.action_path }}
      run: |
        if [[ -n $PROVIDED ]]; then export LD_LIBRARY_PATH="${PROVIDED%/bin/*}/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"; fi
        venv=$(mktemp -d "$RUNNER_TEMP/skipwarden.XXXXXX")
        "$PYTHON" -I -m venv "$venv"
        "$venv/bin/python" -I -m pip install --quiet --disable-pip-version-check \
          --constraint "$SOURCE/constraints.txt" "$SOURCE"
        echo "command=$venv/bin/skipwarden" >> "$GITHUB_OUTPUT"

    - id: review
      name: Review the skips
      if: inputs.pull-request != ''
      shell: bash
      env:
        SKIPWARDEN: ${{ steps.install.outputs.command }}
        PROVIDED: ${{ steps.python.outputs.python-path }}
        PYTHONPATH: ""
        GITHUB_TOKEN: ${{ inputs.token }}
        NUMBER: ${{ inputs.pull-request }}
        FAIL_ON: ${{ inputs.fail-on }}
        SKIPWARDEN_API_CALLS: ${{ inputs.api-calls }}
        RESULTS: ${{ inputs.results }}
      run: |
        if [[ -n $PROVIDED ]]; then export LD_LIBRARY_PATH="${PROVIDED%/bin/*}/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"; fi
        options=(--format github --summary "$GITHUB_STEP_SUMMARY")
        if [[ -n $FAIL_ON ]]; then options+=("--fail-on=$FAIL_ON"); fi
        shopt -s globstar 2> /dev/null || true # macOS has Bash 3
        IFS= # a path may hold spaces
        while IFS=$' \t' read -r pattern; do
          [[ -n $pattern ]] || continue
          found=false
          for file in $pattern; do
            if [[ -f $file ]]; then options+=("--results=$file") && found=true; fi
          done
          "$found" || echo "::warning title=Skipwarden::A line of the input 'results' matches no file"
        done <<< "${RESULTS//$'\r'/}"
        "$SKIPWARDEN" review "${options[@]}" -- "$GITHUB_REPOSITORY#$NUMBER"
