#include "cgbench/secrets.h"
#include "check.h"

TEST(a_credential_goes_and_the_rest_of_its_line_stays)
{
    static const struct pair lines[] = {
        {"env.PGPASSWORD=x env.A=x", "env.PGPASSWORD=*** env.A=x"},
        {"--env 'DB_PASS=a b' -- job", "--env 'DB_PASS=***' -- job"},
        {"--load-command 'PGPASSWORD=x cmd args'", "--load-command 'PGPASSWORD=*** cmd args'"},
        {"sh -c 'export MYSQL_PWD='\\''x y'\\''; job'",
         "sh -c 'export MYSQL_PWD='\\''***'\\''; job'"},
        {"psql postgres://app:x@host/db", "psql postgres://***@host/db"},
        {"psql postgres://app:a/b@host/db", "psql postgres://***@host/db"},
        {"'prepare=psql --dbname=postgres://app:x@host -c x'",
         "'prepare=psql --dbname=postgres://***@host -c x'"},
        {"sysbench --pgsql-password=x --time=1", "sysbench --pgsql-password=*** --time=1"},
        {"job --password x --threads 2", "job --password *** --threads 2"},
        {"java -Ddb.password=x App", "java -Ddb.password=*** App"},
        {"psql 'host=db password=x user=u'", "psql 'host=db password=*** user=u'"},
        {"job 'Server=db;Pwd=x;Uid=u'", "job 'Server=db;Pwd=***;Uid=u'"},
        {"curl -d '{\"password\": \"x\"}' -u me:y h", "curl -d '{\"password\": \"***\"}' -u *** h"},
        {"curl -H 'Authorization: Bearer abcdefgh' --log abcdefgh",
         "curl -H 'Authorization: ***' --log ***"},
        {"mysql -px db; redis-cli -a y get", "mysql -p*** db; redis-cli -a *** get"},
        {"job 'http://h/?api_key=x&page=2'", "job 'http://h/?api_key=***&page=2'"},
        {"job --max-tokens=5 --keyspace 9 --password-file f -p 80 PWD=/a", NULL},
        {"sh -c 'PGPASSWORD=$PW psql http://h:80/a@b'", NULL}};

    FOR_EACH (line, lines, COUNT(lines)) {
        SCRATCH_POOL(pool);
        struct secrets secrets = {0};

        secrets_find_in_words(&pool, line->name, &secrets);
        assert_string_equal(secrets_hide(&pool, &secrets, line->name), line->value ?: line->name);
    }
}

TEST(an_experiment_file_loses_those_that_no_case_uses_too)
{
    SCRATCH_POOL(pool);
    static const char text[] = "presets: {a: {env: {API_TOKEN: x, B: x}}}\n# it's "
                               "postgres://u:y@h\ncommand: 'PGPASSWORD=z job'\nenv: [TOKEN={t}]";
    struct secrets secrets = {0};

    secrets_find_in_yaml(&pool, text, &secrets);
    assert_string_equal(secrets_hide(&pool, &secrets, text),
                        "presets: {a: {env: {API_TOKEN: ***, B: x}}}\n# it's "
                        "postgres://***@h\ncommand: 'PGPASSWORD=*** job'\nenv: [TOKEN={t}]");
    assert_string_equal(secrets_hide(&pool, &secrets, "a=postgres:%2F%2Fu:y@h/b=PGPASSWORD%3Dz"),
                        "a=postgres:%2F%2F***@h/b=PGPASSWORD%3D***");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_credential_goes_and_the_rest_of_its_line_stays),
        cmocka_unit_test(an_experiment_file_loses_those_that_no_case_uses_too)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}
