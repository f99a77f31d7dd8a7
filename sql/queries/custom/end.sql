ROLLBACK TO custom;
RELEASE custom
