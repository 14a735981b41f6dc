# The page's servers are folders here.
git config --global url."$HOME/".insteadOf https://example.org/team/
git config --global --add url."$HOME/".insteadOf git@example.org:team/
git init --quiet --bare ~/commons.git
git init --quiet ~/skills.git
mkdir -p ~/skills.git/tools/lint
printf -- '---\nname: lint\ndescription: Finds slips.\n---\nGo.\n' > ~/skills.git/tools/lint/SKILL.md
git -C ~/skills.git add --all
git -C ~/skills.git commit --quiet --message Add
