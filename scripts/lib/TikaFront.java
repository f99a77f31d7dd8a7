import com.fasterxml.jackson.databind.ObjectMapper;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.HashMap;
import java.util.Map;
import org.apache.tika.Tika;
import org.apache.tika.io.TikaInputStream;
import org.apache.tika.metadata.Metadata;
import org.apache.tika.parser.AutoDetectParser;
import org.apache.tika.parser.ParseContext;
import org.apache.tika.parser.Parser;
import org.apache.tika.parser.RecursiveParserWrapper;
import org.apache.tika.sax.BasicContentHandlerFactory;
import org.apache.tika.sax.RecursiveParserWrapperHandler;

/** Serves Tika's own parsers at /rmeta/text, for tests where Tika's server cannot be installed. */
public class TikaFront {
    static final Parser PARSER = new RecursiveParserWrapper(new AutoDetectParser());

    public static void main(String[] args) throws IOException {
        var server = HttpServer.create(new InetSocketAddress("127.0.0.1", Integer.parseInt(args[0])), 0);
        server.createContext("/version", call -> answer(call, Tika.getString().getBytes()));
        server.createContext("/rmeta/text", TikaFront::parse);
        server.start();
    }

    static void parse(HttpExchange call) throws IOException {
        int limit = Integer.parseInt(call.getRequestHeaders().getFirst("writeLimit"));
        var handler = new RecursiveParserWrapperHandler(
                new BasicContentHandlerFactory(BasicContentHandlerFactory.HANDLER_TYPE.TEXT, limit));
        try (var document = TikaInputStream.get(call.getRequestBody().readAllBytes())) {
            PARSER.parse(document, handler, new Metadata(), new ParseContext());
        } catch (Exception recorded) {
            // The wrapper has already recorded the exception in the document's metadata.
        }
        answer(call, new ObjectMapper().writeValueAsBytes(handler.getMetadataList().stream().map(TikaFront::fields).toList()));
    }

    static Map<String, Object> fields(Metadata metadata) {
        var fields = new HashMap<String, Object>();
        for (String name : metadata.names()) {
            fields.put(name, metadata.isMultiValued(name) ? metadata.getValues(name) : metadata.get(name));
        }
        return fields;
    }

    static void answer(HttpExchange call, byte[] body) throws IOException {
        try (call) {
            call.sendResponseHeaders(200, body.length);
            call.getResponseBody().write(body);
        }
    }
}
