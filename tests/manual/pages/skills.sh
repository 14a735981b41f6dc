mkdir -p skills/tidy
printf -- '---\nname: tidy\ndescription: Sorts imports.\n---\nGo.\n' > skills/tidy/SKILL.md
