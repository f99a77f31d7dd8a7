package com.ibm.db2.jcc;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.sql.*;
import java.util.Properties;
import java.util.logging.Logger;

/** Answers jdbc:db2: URLs from H2, so that tests can run Debezium's real Db2 connector. It is not Db2. */
public class DB2Driver implements Driver {
    public Connection connect(String url, Properties credentials) throws SQLException {
        int slash = url.lastIndexOf('/');
        String server = url.substring("jdbc:db2:".length(), slash), database = url.substring(slash + 1);
        Properties login = new Properties();
        login.put("user", credentials.get("user"));
        login.put("password", credentials.get("password"));
        String h2 = "jdbc:h2:tcp:" + server + "/mem:" + database + ";MODE=DB2;DB_CLOSE_DELAY=-1";
        return wrap(Connection.class, new org.h2.Driver().connect(h2, login), database);
    }

    /** Rewrites the few phrases of the connector's that H2 does not know. */
    static String translate(String query, String database) {
        return query.replace("CURRENT SERVER", "'" + database + "'")
            .replace(" CONCAT ", " || ")
            .replace(" WITH CS", "")
            .replace("CURRENT TIMEstamp", "CURRENT_TIMESTAMP")
            .replace("WHERE ? > X'", "WHERE CAST(? AS VARBINARY) > X'");
    }

    static <T> T wrap(Class<T> type, T real, String database) {
        return type.cast(Proxy.newProxyInstance(DB2Driver.class.getClassLoader(), new Class<?>[] {type}, (proxy, method, args) -> {
            String name = method.getName();
            if (args != null && args[0] instanceof String query && name.matches("prepare.*|execute.*")) {
                args[0] = translate(query, database);
            }
            if (name.equals("getTables")) {
                args[3] = new String[] {"BASE TABLE"};
            }
            if (type == ResultSet.class && name.equals("getString") && args[0].equals(1)) {
                return null; // Db2 has no catalog
            }
            try {
                Object result = method.invoke(real, args);
                return switch (name) {
                    case "createStatement" -> wrap(Statement.class, (Statement) result, database);
                    case "getMetaData" -> result instanceof DatabaseMetaData data ? wrap(DatabaseMetaData.class, data, database) : result;
                    case "getTables", "getColumns" -> wrap(ResultSet.class, (ResultSet) result, database);
                    default -> "BASE TABLE".equals(result) ? "TABLE" : result;
                };
            } catch (InvocationTargetException e) {
                throw e.getCause();
            }
        }));
    }

    public boolean acceptsURL(String url) { return url.startsWith("jdbc:db2:"); }
    public DriverPropertyInfo[] getPropertyInfo(String url, Properties info) { return new DriverPropertyInfo[0]; }
    public int getMajorVersion() { return 0; }
    public int getMinorVersion() { return 0; }
    public boolean jdbcCompliant() { return false; }
    public Logger getParentLogger() { return null; }
}
