# The project in which each page's commands run.
set -eux -o pipefail

# It stands in for the person who answers each question.
kbdb() {
  case "$1 ${2-}" in
    'skill add' | 'skill adopt' | 'skill register' | 'skill share' | 'plugin install' | 'component use')
      [[ " $* " == *' --yes '* ]] || set -- "$@" --yes ;;
  esac
  command kbdb "$@"
}

mkdir docs
printf '# Deploys\n\nWe deploy on Mondays.\n\n## Rollback\n\nRun deploy --revert to roll back.\n' > docs/deploy.md
printf '# Notes\n\nDeploys freeze on Fridays.\n' > notes.md
kbdb db init

mkdir "$HOME"
git config --global user.name test
git config --global user.email test@example.invalid
git config --global init.defaultBranch main
git init --quiet
git add --all
git commit --quiet --message Start
