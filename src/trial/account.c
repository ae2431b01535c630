#include "internal.h"

#include <grp.h>
#include <pwd.h>
#include <unistd.h>

static void list_groups(struct pool *pool, struct account *account)
{
    getgrouplist(account->name, account->gid, &account->gid, &account->group_count);
    account->groups = NEW(pool, gid_t, (size_t)account->group_count + 1);
    if (getgrouplist(account->name, account->gid, account->groups, &account->group_count) < 0)
        account->group_count = 0;
}

bool account_find(struct pool *pool, const char *name, struct account *account, struct error *err)
{
    const char *wanted = name ? name : geteuid() == 0 ? getenv("SUDO_UID") : NULL;
    int64_t uid = 0, gid = 0;

    *account = (struct account){.uid = geteuid(), .gid = getegid()};
    if (!wanted)
        return true;
    bool numeric = integer_parse(wanted, 0, UINT32_MAX - 1, &uid, err);
    const struct passwd *entry = numeric ? getpwuid((uid_t)uid) : getpwnam(wanted);
    if (!entry && !numeric) {
        error_input(err, "there is no user \"%s\"", wanted);
        return error_hint(err, "give --user a name from `getent passwd`, or a number");
    }
    if (name || !integer_parse(getenv("SUDO_GID") ?: "", 0, UINT32_MAX - 1, &gid, err))
        gid = entry ? entry->pw_gid : uid;
    account->uid = entry ? entry->pw_uid : (uid_t)uid;
    account->gid = (gid_t)gid;
    account->differs = account->uid != geteuid();
    if (account->differs && geteuid() != 0) {
        error_host(err, "only root can run commands as %s", wanted);
        return error_hint(err, "run with sudo, or leave --user out");
    }
    if (entry) {
        account->name = text_copy(pool, entry->pw_name);
        account->home = text_copy(pool, entry->pw_dir);
        list_groups(pool, account);
    }
    /* Root has no use for its own groups, and the user's rights include theirs. */
    return !account->differs || setgroups((size_t)account->group_count, account->groups) == 0 ||
           error_system(err, "cannot take the groups of user %u", account->uid);
}

struct owner account_owner(const struct account *account)
{
    return account->differs ? (struct owner){account->uid, account->gid} : OWNER_SELF;
}
